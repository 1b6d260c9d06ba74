/** DSH's shared components, each with a plain stand-in. The props are those that DSH 0.1 and 0.2 share. */
import {
  useEffect,
  type ButtonHTMLAttributes,
  type InputHTMLAttributes,
  type ReactElement,
  type ReactNode,
} from 'react'
import { LinkButton } from '../link-button.tsx'
import { guarded } from './guard.tsx'

type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement> & { variant?: 'primary' | 'outline'; size?: 'sm' }

export const Button = guarded<ButtonProps>('button', ({ variant: _variant, size: _size, ...props }) => (
  <LinkButton {...props} />
))

export const Tooltip = guarded<{ label: string; side?: 'bottom'; children: ReactElement }>(
  'tooltip',
  ({ children }) => children,
)

interface ModalProps {
  readonly open: boolean
  readonly onClose: () => void
  readonly title: string
  readonly closeLabel: string
  readonly className?: string
  readonly contentClassName?: string
  readonly footer?: ReactNode
  readonly children?: ReactNode
}

/** A dialog that cannot be shown closes, so that nothing waits for its answer. */
export const Modal = guarded<ModalProps>('modal', function Closed({ onClose }) {
  useEffect(() => onClose(), [onClose])
  return null
})

export interface MenuItem {
  readonly id: string
  readonly label: string
  readonly icon?: ReactNode
}

interface MenuProps {
  readonly open: boolean
  readonly anchor: ReactNode
  readonly items: readonly MenuItem[]
  readonly onSelect: (id: string) => void
  readonly onClose: () => void
  readonly align: 'start' | 'end'
  /** Draws the list on top of the page, where the chat's edge cannot cut it off. */
  readonly portal: boolean
  readonly className: string
}

export const Menu = guarded<MenuProps>('menu', ({ items, onSelect }) =>
  items.map(({ id, label }) => (
    <LinkButton key={id} onClick={() => onSelect(id)}>
      {label}
    </LinkButton>
  )),
)

/** DSH 0.1.0 takes `codeLabels`, and later versions `labels`. */
export const MarkdownText = guarded<{ text: string; labels: object; codeLabels: object }>(
  'markdown',
  ({ text }) => <p style={{ margin: 0, whiteSpace: 'pre-wrap' }}>{text}</p>,
)

/** Only DSH 0.2 has it. */
export const ReferenceChip = guarded<{ appearance: string; label: string }>(
  'referenceChip',
  ({ appearance, label }) => (
    <span className="dsh-recall-chip" data-ref-chip={appearance}>
      {label}
    </span>
  ),
)

/** DSH has it from 0.1.5 on, as it has attached files. */
export const FileTypeIcon = guarded<{ path: string }>('fileIcon', () => null)

export const Input = guarded<InputHTMLAttributes<HTMLInputElement> & { icon: ReactNode }>(
  'input',
  ({ icon: _icon, ...props }) => <input {...props} />,
)

interface SegmentsProps {
  /** A tab's own id is this one and its value. */
  readonly id: string
  readonly label: string
  readonly value: string
  readonly options: readonly { readonly value: string; readonly label: string }[]
  readonly onChange: (value: string) => void
}

/** Only DSH 0.2 has it. */
export const SegmentedControl = guarded<SegmentsProps>('tabs', ({ id, label, value, options, onChange }) => (
  <div role="tablist" aria-label={label}>
    {options.map((option) => (
      <LinkButton
        key={option.value}
        id={`${id}-${option.value}`}
        role="tab"
        aria-selected={option.value === value}
        onClick={() => onChange(option.value)}
      >
        {option.label}
      </LinkButton>
    ))}
  </div>
))

interface DiffProps {
  readonly diffs: readonly {
    readonly path: string
    readonly oldText: string | null
    readonly newText: string
  }[]
  readonly labels: object
  readonly maxLines: number
  readonly className: string
}

export const DiffBlock = guarded<DiffProps>('diff', ({ diffs }) => (
  <pre className="dsh-recall-output">
    {diffs.map(({ oldText, newText }) => `${marked('-', oldText ?? '')}${marked('+', newText)}\n`)}
  </pre>
))

const marked = (mark: string, text: string): string =>
  text.replace(/[^\n]*\n|[^\n]+$/g, (line) => `${mark} ${line.trimEnd()}\n`)
