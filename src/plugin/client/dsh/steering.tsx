/** A steering message waits in DSH's inbox until the model's next step. DSH 0.2 draws it at the end of the chat. */
import { createElement, isValidElement, type FunctionComponent, type ReactNode } from 'react'
import * as v from 'valibot'
import type { Message } from '../../../log/content.ts'
import { members } from '../../../log/json.ts'
import type { Observable } from '../state/store.ts'
import { bodyOf } from './decorate.ts'
import { messageWithButtons } from './rows.tsx'
import { awaitSeam, present, trySeam } from './seams.ts'
import type { Context, SessionProps } from './types.ts'

type Inbox = { readonly 'next-step': readonly Message[] } | undefined

interface SteeredSession {
  readonly projections?: { faceOf(key: 'inbox'): Observable<Inbox> }
  updateQueue?(messageId: string, action: { kind: 'remove' }): Promise<unknown>
  finishSubmission?(requestId: unknown, how: { reason: 'observed'; attachments: [] }): unknown
}

const UPDATED = v.object({ ok: v.boolean(), error: v.optional(v.object({ code: v.string() })) })

/** Wraps the list of all rows, and gives each steering message that waits the buttons of `buttonsFor`. */
export function withSteeringButtons(
  Shipped: FunctionComponent<SessionProps>,
  buttonsFor: (message: Message, props: SessionProps) => ReactNode,
): FunctionComponent<SessionProps> {
  const draw = bodyOf<SessionProps>(Shipped)
  const bubbles = new Map<unknown, ReturnType<typeof messageWithButtons>>()
  if (draw === undefined) return Shipped
  return function Rows(props): ReactNode {
    const waiting = steeringIn(props.useProjection('inbox') as Inbox)
    const rows = draw(props)
    if (waiting.length === 0 || !Array.isArray(rows)) return rows
    return rows.map((row: ReactNode) => {
      if (!isValidElement<object>(row)) return row
      // The tab that sent the message knows its row by the id of the request.
      const message = waiting.find(({ id, source }) => row.key === id || row.key === source.rpcId)
      if (message === undefined) return row
      const Bubble = bubbles.get(row.type) ?? messageWithButtons(row.type as FunctionComponent)
      bubbles.set(row.type, Bubble)
      return createElement(Bubble, { ...row.props, key: row.key, buttons: buttonsFor(message, props) })
    })
  }
}

/** `read`: the model has the message already. `unknown`: DSH gave no clear answer. */
export async function removeSteering(
  ctx: Context,
  sessionId: string,
  messageId: string,
): Promise<'removed' | 'read' | 'unknown'> {
  settleSteering(ctx, sessionId)
  const reply = await awaitSeam('queue', async () =>
    v.parse(UPDATED, await present(sessionOf(ctx, sessionId).updateQueue?.(messageId, { kind: 'remove' }))),
  )
  if (reply?.ok) return 'removed'
  return reply?.error?.code.endsWith('queue-item-not-found') ? 'read' : 'unknown'
}

/**
 * Call it before steering messages leave the inbox. DSH 0.2 takes that for a failure to send them, and puts a part of
 * such a message back in the composer, beside our whole one. This tells it that the sending is over.
 */
export function settleSteering(ctx: Context, sessionId: string): void {
  trySeam('submissions', () => {
    const session = sessionOf(ctx, sessionId)
    const inbox = v.parse(
      v.optional(v.object({ 'next-step': v.array(v.any()) })),
      present(session.projections?.faceOf?.('inbox')).getSnapshot(),
    )
    for (const { source } of steeringIn(inbox))
      session.finishSubmission?.(members(source).rpcId, { reason: 'observed', attachments: [] })
  })
}

function sessionOf(ctx: Context, sessionId: string): SteeredSession {
  return (ctx.sessions.binding(sessionId)?.session ?? {}) as SteeredSession
}

function steeringIn(inbox: Inbox): Message[] {
  return inbox?.['next-step'].filter(({ source }) => source.kind === 'user') ?? []
}
