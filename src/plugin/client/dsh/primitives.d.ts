/** DSH's page supplies this module at run time. These are the props that 0.1 and 0.2 share. */
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, FunctionComponent, ReactElement, ReactNode } from 'react'

  export const Button: FunctionComponent<
    ButtonHTMLAttributes<HTMLButtonElement> & { variant?: 'primary' | 'outline'; size?: 'sm' }
  >

  /** From 0.1.5 on, as attached files are. */
  export const FileTypeIcon: FunctionComponent<{ path: string }> | undefined

  /** DSH 0.1.0 takes `codeLabels`, and later versions `labels`. */
  export const MarkdownText: FunctionComponent<{ text: string; labels: object; codeLabels: object }>

  export const Modal: FunctionComponent<{
    open: boolean
    onClose: () => void
    title: string
    closeLabel: string
    className?: string
    contentClassName?: string
    footer?: ReactNode
    children?: ReactNode
  }>

  /** Only 0.2 has it. */
  export const ReferenceChip: FunctionComponent<{ appearance: string; label: string }> | undefined

  export const Tooltip: FunctionComponent<{ label: string; side?: 'bottom'; children: ReactElement }>
}
