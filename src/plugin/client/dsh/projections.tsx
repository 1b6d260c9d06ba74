/** The to-do bar and 0.2's turn rail come from the host's projections, which know nothing of a recall. */
import { useMemo, type FunctionComponent, type ReactNode } from 'react'
import { isList, members } from '../../../log/json.ts'
import { isDialogue } from '../../../log/messages.ts'
import { within } from '../../../recall/spans.ts'
import { decorate } from './decorate.ts'
import type { Context, SessionProps } from './types.ts'
import type { Assembly } from './seams.ts'
import { useTail, type Tail } from '../state/tail.ts'

type Trim = (value: unknown, tail: Tail) => unknown

export function trimProjections(ctx: Context, assembly: Assembly): void {
  const trimIn = (slot: string, cell: string, key: string, trim: Trim): void =>
    decorate<SessionProps>(ctx, {
      slot,
      cells: [cell],
      wrap: (shipped) => trimming(shipped, assembly, key, trim),
    })
  trimIn('conversation.input.dock', 'todo', 'todos', visibleTodos)
  trimIn('conversation.view', 'chat', 'turnOutline', visibleTurns)
}

function visibleTodos(todos: unknown, { events, seen }: Tail): unknown {
  // A write that is not loaded came before the first event that is.
  const write = events.findLast(({ type }) => type === 'todo/write') ?? events[0]
  return write === undefined || seen.isVisible(write.seq) ? todos : null
}

/** A turn that is only partly recalled loses its previews, and DSH then makes them from the rows that are left. */
function visibleTurns(outline: unknown, { events, seen }: Tail): unknown {
  if (!isList(outline)) return outline
  const hidden = events.filter((event) => isDialogue(event) && !seen.isVisible(event.seq))
  const startOf = (index: number): number => Number(members(outline[index]).seq ?? Infinity)
  return outline.flatMap((turn, index) => {
    if (!seen.isVisible(startOf(index))) return []
    const isWhole = within(hidden, [{ from: startOf(index), to: startOf(index + 1) }]).length === 0
    return [isWhole ? turn : { ...members(turn), prompt: '', response: '' }]
  })
}

function trimming(
  Shipped: FunctionComponent<SessionProps>,
  assembly: Assembly,
  trimmedKey: string,
  trim: Trim,
): FunctionComponent<SessionProps> {
  return function Trimmed(props: SessionProps): ReactNode {
    // Each call site passes a constant key, so it runs the same hooks on every render.
    const useProjection: SessionProps['useProjection'] = (key, select, same) => {
      if (key !== trimmedKey) return props.useProjection(key, select, same)
      const whole = props.useProjection(key)
      const tail = useTail(assembly, props.sessionId)
      const value = useMemo(() => trim(whole, tail), [whole, tail])
      return select ? select(value) : value
    }
    return <Shipped {...props} useProjection={useProjection} />
  }
}
