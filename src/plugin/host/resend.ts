/** Edit and regenerate: the message that follows the recall. */
import { randomUUID } from 'node:crypto'
import type { Block, Message } from '../../log/content.ts'
import type { History } from '../../recall/tree/history.ts'
import type { Reply, WriteBody } from '../protocol.ts'
import { dsh } from './dsh/seams.ts'
import type { Agent, Context, Model } from './dsh/types.ts'
import { liveHistory } from './histories.ts'
import { succeed } from './http/replies.ts'

/** The message at `seq`, ready to be sent again; or why DSH's own composer could not send it. */
export async function draftResend(
  ctx: Context,
  agent: Agent,
  seq: number,
  resend: NonNullable<WriteBody['resend']>,
): Promise<Reply<Message>> {
  const history = liveHistory(agent.session)
  const event = history.eventAt(seq)
  if (event?.type !== 'user/message' || event.data.source.kind !== 'user') {
    return refuse('Only a message that a person typed can be sent again.')
  }
  const content = contentFor(history, seq, resend)
  if (content.length === 0) return refuse('The message would be empty.')
  if (dsh.archivedIds(ctx)?.includes(agent.session.id)) return refuse('The session is archived.')
  const model = content.some(({ type }) => type === 'image') ? nextModel(ctx, agent) : undefined
  const info = model && (await dsh.modelInfo(ctx, model))
  if (info?.inputModalities?.includes('image') === false) {
    return refuse(`The message has an image, and the model "${model?.model}" takes none.`)
  }
  // DSH takes a second message with one `rpcId` for a repeat of the first.
  const source = { ...event.data.source, rpcId: randomUUID() }
  return succeed({ id: randomUUID(), role: 'user', content, source })
}

/** The model of the next request. DSH 0.1.0 keeps a new choice to itself, so there it is that of the last one. */
function nextModel(ctx: Context, agent: Agent): Model | undefined {
  const { session } = agent
  return (
    dsh.currentModel(agent) ?? dsh.pendingModel(ctx, session)?.pending ?? dsh.lastRequest(session)?.config
  )
}

/** It starts from the message as it was typed, so that DSH resolves its references afresh. */
function contentFor(history: History, seq: number, resend: true | { text: string }): readonly Block[] {
  const typed = history.keptContentOf(seq)
  if (resend === true) return typed
  const text: Block[] = resend.text.trim() === '' ? [] : [{ type: 'text', text: resend.text }]
  const place = Math.max(
    0,
    typed.findIndex(({ type }) => type === 'text'),
  )
  return typed.filter(({ type }) => type !== 'text').toSpliced(place, 0, ...text)
}

function refuse(message: string): Reply<never> {
  return { ok: false, error: { code: 'recall-rejected', message, details: { reason: 'cannot-resend' } } }
}
