/** With each request to DeepSeek's own API, DSH uploads the events of the session that it has not uploaded yet. */
import * as v from 'valibot'
import { whileLoaded } from './hooks.ts'
import { spare } from './seam.ts'
import { dsh } from './seams.ts'
import { shadow } from './shadow.ts'
import { EVENT } from './shapes.ts'
import type { Context, Holders, Session } from './types.ts'

const UPLOAD = v.object({ throughSeq: v.number(), events: v.array(EVENT) })

type IsWithheld = (seq: number) => boolean

/**
 * Ends each upload before its first event that is withheld. DSH is shown a log that ends there, so it sends the events
 * as they are, and records by itself how far it has got. What it then means to send is checked, and an upload that
 * fails the check, or cannot be checked, is left out. The request to the model goes ahead in every case.
 */
export function screenLogUpload(ctx: Context, withheldOf: (session: Session) => IsWithheld): void {
  const registry = dsh.requestExtensions(ctx)
  if (!registry) return
  const isLoaded = whileLoaded(ctx)
  const { prepare } = registry
  registry.prepare = async function (request, ...rest) {
    if (!isLoaded()) return prepare.call(this, request, ...rest)
    const screen = spare('upload', () => {
      const session = request.sessionId === undefined ? undefined : dsh.liveSession(ctx, request.sessionId)
      return session && { session, isWithheld: withheldOf(session) }
    })
    // DSH reads the log before it first yields, so nothing else sees the shortened one.
    const restore = screen && spare('upload', () => shortenLog(screen.session, screen.isWithheld))
    const preparing = (async () => prepare.call(this, request, ...rest))()
    restore?.()

    const prepared = await preparing
    const { dsh_session_log: upload, ...fields } = prepared.fields
    if (upload === undefined || (screen && spare('upload', () => mayGo(upload, screen.isWithheld))))
      return prepared
    // To accept would record the upload as delivered.
    return { ...prepared, fields, accept: async () => undefined }
  }
}

function mayGo(upload: unknown, isWithheld: IsWithheld): boolean {
  if (!v.is(UPLOAD, upload)) throw new Error("DSH's log upload has another shape, so none is sent")
  return upload.events.at(-1)?.seq === upload.throughSeq && !upload.events.some(({ seq }) => isWithheld(seq))
}

/** Returns the way to show the whole log again. */
function shortenLog(session: Session, isWithheld: IsWithheld): () => void {
  const holder = session as Holders['session']
  const read = holder.snapshotEvents.bind(holder)
  const value: typeof read = (...range) => {
    const events = read(...range)
    const end = events.findIndex(({ seq }) => isWithheld(seq))
    return end === -1 ? events : events.slice(0, end)
  }
  return shadow(holder, 'snapshotEvents', value)
}
