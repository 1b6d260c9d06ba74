/** Adds the recall button to DSH's own row for a human message, and changes nothing else in it. */
import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import {
  Children,
  cloneElement,
  Component,
  isValidElement,
  type FunctionComponent,
  type ReactNode,
} from 'react'
import { bodyOf } from '../dsh/decorate.ts'
import type { RowProps } from '../dsh/types.ts'
import { RecallIcon } from './icons.tsx'
import type { Kit } from '../state/kit.ts'

interface BubbleProps {
  readonly actions?: (text: string) => ReactNode
}

/**
 * DSH has no slot in this row. Its component returns a bubble whose `actions` draws the clock and Copy,
 * so both are called in place, hooks and all, and the button is put into what they return.
 */
export function withRecallButton(
  kit: Kit,
  shipped: FunctionComponent<RowProps>,
): FunctionComponent<RowProps> {
  const drawRow = bodyOf<RowProps>(shipped) ?? shipped
  return function UserRow(props: RowProps): ReactNode {
    const row = drawRow(props)
    const button = (
      <Contained key="recall" onError={() => kit.warnings.setMet('missing.button', false)}>
        <RecallButton kit={kit} {...props} />
      </Contained>
    )
    const actions = isValidElement<BubbleProps>(row) ? row.props.actions : undefined
    if (!isValidElement<BubbleProps>(row) || typeof actions !== 'function') return beside(row, button)
    return cloneElement(row, { actions: (text) => actionsWith(actions(text), button) })
  }
}

function actionsWith(actions: ReactNode, button: ReactNode): ReactNode {
  if (!isValidElement<object>(actions)) return beside(actions, button)
  const draw = bodyOf<object>(actions.type)
  return draw ? <Actions {...actions.props} draw={draw} button={button} /> : beside(actions, button)
}

/** The `extraActions` prop would land after Copy, in the tab order too. */
function Actions({ draw, button, ...props }: { draw: FunctionComponent; button: ReactNode }): ReactNode {
  const row = draw(props)
  if (!isValidElement<{ children?: ReactNode }>(row)) return beside(row, button)
  const children = Children.toArray(row.props.children)
  const copyIndex = children.findIndex((child) => isValidElement(child) && child.type === Tooltip)
  const index = copyIndex === -1 ? children.length : copyIndex
  return cloneElement(row, {}, [...children.slice(0, index), button, ...children.slice(index)])
}

/** For a row of unknown shape: it stays whole, and the button gets a line of its own. */
function beside(shipped: ReactNode, button: ReactNode): ReactNode {
  return (
    <>
      {shipped}
      <div className="dsh-recall-own-line">{button}</div>
    </>
  )
}

function RecallButton({ kit: { t, flow }, node, sessionId, useSession }: RowProps & { kit: Kit }): ReactNode {
  const running = useSession((status) => status.running)
  const isSubagent = useSession((status) => Boolean(status.subagent))
  if (isSubagent) return null
  return (
    <Tooltip label={t(running ? 'button.running' : 'button.label')} side="bottom">
      {/* Not `disabled`, which would silence the tooltip that says why. */}
      <button
        type="button"
        className="dsh-recall-button"
        aria-label={t('button.label')}
        aria-disabled={running || undefined}
        onClick={running ? undefined : () => void flow.recall({ sessionId, messageId: node.id })}
      >
        <RecallIcon />
      </button>
    </Tooltip>
  )
}

/** DSH would answer a fault in the button by retiring its own row. */
class Contained extends Component<{ onError: () => void; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false }

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true }
  }

  override componentDidCatch(): void {
    this.props.onError()
  }

  override render(): ReactNode {
    return this.state.failed ? null : this.props.children
  }
}
