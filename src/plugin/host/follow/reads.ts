/**
 * DSH lets the model write a file only if the file is unchanged since the model last read it. After a recall, the model
 * no longer knows what a removed turn read or wrote. So we make DSH compare with the last read in a turn that still
 * stands.
 */
import type { History } from '../../../recall/tree/history.ts'
import { countBelow } from '../../../recall/tree/spans.ts'
import { dsh } from '../dsh/seams.ts'
import type { Actor, Context, FileTarget, Observation, Session } from '../dsh/types.ts'
import { liveHistory, isUntouched } from '../histories.ts'

type Sighting = Observation & { readonly seq: number; readonly wrote: boolean }

/** No file has this version, so the edit fails, and the model is told to read the file. */
const UNREAD = 'unread'

export function followReads(ctx: Context): void {
  const sightings = new WeakMap<Session, Map<string, Sighting[]>>()
  const writers = new WeakSet<object>()
  const sightingsOf = (session: Session, { targetKey }: FileTarget): Sighting[] => {
    const byFile = sightings.get(session) ?? new Map<string, Sighting[]>()
    const ofFile = byFile.get(targetKey) ?? []
    sightings.set(session, byFile.set(targetKey, ofFile))
    return ofFile
  }

  dsh.onFileSeen(ctx, (target, observation, actor) => {
    if (!actor?.agent) return
    const { session } = actor.agent
    sightingsOf(session, target).push({ ...observation, seq: session.seq - 1, wrote: writers.has(actor) })
  })

  const guard =
    (intentFor: (version: string | undefined) => object) =>
    (intent: unknown, target: FileTarget, actor: Actor): unknown => {
      if (!actor?.agent) return intent
      writers.add(actor)
      const { session } = actor.agent
      if (isUntouched(session)) return intent
      const history = liveHistory(session)
      const ofFile = sightingsOf(session, target)
      const lastKnown = ofFile.findLastIndex(({ seq }) => isKnownToModel(history, seq))
      // Without an intent, this profile does not ask that a file be read first.
      if (!intent && !ofFile.slice(lastKnown + 1).some(({ wrote }) => wrote)) return intent
      const known = ofFile[lastKnown]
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
