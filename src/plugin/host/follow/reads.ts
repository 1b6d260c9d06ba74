/**
 * DSH lets a model write a file only as it last read it. A read or write in a removed turn is one that the model
 * knows nothing of, so the last one in a turn that stands counts instead.
 */
import type { History } from '../../../recall/tree/history.ts'
import { countBelow } from '../../../recall/tree/spans.ts'
import { dsh } from '../dsh/seams.ts'
import type { Actor, Context, FileTarget, Observation, Session } from '../dsh/types.ts'
import { liveHistory, isUntouched } from '../histories.ts'

type Sighting = Observation & { readonly seq: number }

/** No file has this version, so the edit fails, and the model is told to read the file. */
const UNREAD = 'unread'

export function followReads(ctx: Context): void {
  const sightings = new WeakMap<Session, Map<string, Sighting[]>>()
  const sightingsOf = (session: Session, { targetKey }: FileTarget): Sighting[] => {
    const byFile = sightings.get(session) ?? new Map<string, Sighting[]>()
    const ofFile = byFile.get(targetKey) ?? []
    sightings.set(session, byFile.set(targetKey, ofFile))
    return ofFile
  }

  dsh.onFileSeen(ctx, (target, observation, actor) => {
    const session = actor?.agent?.session
    if (session) sightingsOf(session, target).push({ ...observation, seq: session.seq - 1 })
  })

  const guard =
    (intentFor: (version: string | undefined) => object) =>
    (intent: unknown, target: FileTarget, actor: Actor): unknown => {
      const session = actor?.agent?.session
      // Without an intent, this profile does not ask that a file be read first.
      if (!intent || !session || isUntouched(session)) return intent
      const history = liveHistory(session)
      const known = sightingsOf(session, target).findLast(({ seq }) => isKnownToModel(history, seq))
      return intentFor(known?.kind === 'present' ? known.version : undefined)
    }
  const write = guard((version) =>
    version ? { kind: 'replaceIfVersion', version } : { kind: 'createIfAbsent' },
  )
  const edit = guard((version = UNREAD) => ({ version }))
  dsh.beforeWrite(ctx, write, { prepend: true })
  dsh.beforeEdit(ctx, edit, { prepend: true })
}

/** A sighting does not name its call, so a drop in any result of its step counts. At worst the model reads again. */
function isKnownToModel({ events, visibility }: History, seq: number): boolean {
  for (let index = countBelow(events, seq); events[index] && events[index]?.type !== 'step/end'; index++)
    if (visibility.drops.ofMessage(events[index]?.seq ?? seq)) return false
  return visibility.stands(seq)
}
