import type { SurfaceNode } from '../surface-fold/surface.ts'
import type { Sign, Watch } from './harm.ts'

export const REFUSED = 'so a strict provider answers every request with 400'

interface Tests {
  readonly node: (node: SurfaceNode) => string | false
  /** Takes the data of a `request/header`. */
  readonly header?: (data: unknown) => string | false
}

/** Watches for a problem in what the next request will hold. A message that has left the surface does no harm. */
export function watchRequest(rule: string, tests: Tests): Watch {
  return (_, report) => {
    const signs = new Map<number | 'header', Sign>()
    return {
      accept({ type, seq, data }, change, line) {
        if (type === 'request/header') {
          const message = tests.header?.(data)
          if (message) signs.set('header', { rule, line, seq, message })
          else signs.delete('header')
        }
        if (!change || change.kind === 'project') return
        if (change.kind === 'replace') for (const node of change.shadowed) signs.delete(node.seq)
        const message = tests.node(change.node)
        if (message) signs.set(seq, { rule, line, seq, message, endedFrom: change.node.origin })
      },
      finish: () => signs.forEach((sign) => report(sign)),
    }
  }
}
