/** The turn rail, the to-do bar and the totals come from the host's projections, which know nothing of a recall. */
import { useMemo, type ReactNode } from 'react'
import type { View } from '../../../conversation/view.ts'
import { useObserved } from '../state/store.ts'
import { isHidden, NOTHING_HIDDEN, type Views } from '../state/views.ts'
import { decorate } from './decorate.ts'
import type { SeamWith } from './seams.ts'
import type { Context, SessionProps } from './types.ts'

interface OutlinedTurn {
  /** Of its `turn/start`. */
  readonly seq: number
  readonly prompt: string
  readonly response: string
}

interface Totals {
  readonly turns: number
  readonly steps: number
}

export function trimProjections(ctx: Context, views: Views): void {
  const trimIn = <Value,>(
    seam: SeamWith<'cells'>,
    key: string,
    trim: (value: Value, view: View) => unknown,
  ): void =>
    decorate<SessionProps>(
      ctx,
      seam,
      (Shipped) =>
        function Trimmed(props): ReactNode {
          // Each call site passes a constant key, so it runs the same hooks on every render.
          const useProjection: SessionProps['useProjection'] = (wanted, select, same) => {
            if (wanted !== key) return props.useProjection(wanted, select, same)
            const whole = props.useProjection(key) as Value | undefined
            const view = useObserved(views.of(props.sessionId)) ?? NOTHING_HIDDEN
            const value = useMemo(() => whole && trim(whole, view), [whole, view])
            return select ? select(value) : value
          }
          return <Shipped {...props} useProjection={useProjection} />
        },
    )
  trimIn('turnRail', 'turnOutline', visibleTurns)
  trimIn('todos', 'todos', visibleTodos)
  trimIn('totals', 'sessionStats', visibleTotals)
}

/**
 * The turns for the rail. Those that the view does not cover yet are left out, since DSH itself adds every loaded turn,
 * with a preview made from its rows. A turn whose later part is hidden loses both previews, because either may come
 * from that part: even the prompt, if the user steered a goal's round.
 */
function visibleTurns(outline: readonly OutlinedTurn[], view: View): OutlinedTurn[] {
  return outline
    .filter(({ seq }) => seq < view.eventCount && !isHidden(view, seq))
    .map((turn) => (view.shortened.includes(turn.seq) ? { ...turn, prompt: '', response: '' } : turn))
}

function visibleTodos(todos: object, view: View): object | null {
  return view === NOTHING_HIDDEN || view.todosRecalled ? null : todos
}

function visibleTotals(totals: Totals, { uncounted }: View): Totals {
  return { ...totals, turns: totals.turns - uncounted.turns, steps: totals.steps - uncounted.steps }
}
