/** Edit and regenerate: the message that follows the recall. */
import { randomUUID } from 'node:crypto'
import type { Block, Message } from '../../log/content.ts'
import { isAttachment } from '../../recall/format/dropped-content.ts'
import type { Edited, Reply, Upload, WriteBody } from '../protocol.ts'
import { dsh } from './dsh/seams.ts'
import type { Agent, Context, Model } from './dsh/types.ts'
import { liveHistory } from './histories.ts'
import { succeed } from './http/replies.ts'

/** DSH's composer attaches these as images, and all else as files. */
const IMAGE_TYPES = new Set(['image/png', 'image/jpeg', 'image/webp', 'image/gif'])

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
  // It starts from the message as it was typed, so that DSH resolves its references afresh.
  const typed = history.keptContentOf(seq)
  const edited = resend === true ? succeed(typed) : await applyEdit(ctx, typed, resend)
  if (!edited.ok) return edited
  const content = edited.value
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

async function applyEdit(
  ctx: Context,
  typed: readonly Block[],
  { text, remove = [], add = [] }: Edited,
): Promise<Reply<readonly Block[]>> {
  const attachments: readonly Block[] = typed.filter(isAttachment)
  const unknown = remove.find((index) => index >= attachments.length)
  if (unknown !== undefined) return refuse(`The message has no attachment ${unknown}.`)
  const added: Block[] = []
  for (const upload of add) {
    const stored = await store(ctx, upload)
    if (!stored.ok) return stored
    added.push(stored.value)
  }
  const words: Block[] = text.trim() === '' ? [] : [{ type: 'text', text }]
  const kept = typed.filter((block) => !remove.includes(attachments.indexOf(block)))
  // The text stays in its place among the attachments, and what is added goes just ahead of it.
  const place = Math.max(
    0,
    kept.findIndex(({ type }) => type === 'text'),
  )
  return succeed(kept.filter(({ type }) => type !== 'text').toSpliced(place, 0, ...added, ...words))
}

async function store(ctx: Context, { name, mediaType, data }: Upload): Promise<Reply<Block>> {
  const type = IMAGE_TYPES.has(mediaType) ? 'image' : 'file'
  const bytes = new Uint8Array(Buffer.from(data, 'base64'))
  const stored = await (type === 'image'
    ? dsh.storeImage(ctx, { name, mediaType, data: bytes })
    : dsh.storeFile.status(ctx, {}).state === 'not-offered'
      ? { refusal: 'This DSH takes no files.' }
      : dsh.storeFile(ctx, { name, data: bytes }))
  if ('attachment' in stored) return succeed({ type, attachment: stored.attachment })
  const cause = `${name}: ${stored.refusal}`
  return {
    ok: false,
    error: { code: 'recall-rejected', message: cause, details: { reason: 'attachment-refused', cause } },
  }
}

function refuse(message: string): Reply<never> {
  return { ok: false, error: { code: 'recall-rejected', message, details: { reason: 'cannot-resend' } } }
}
