/** A marker is the message that another plugin leaves in the place of what it cut or edited. */
import type { Message, SessionEvent } from '../../log/events.ts'
import { type Format, pluginSource, replaceOp, replacedRange } from '../../log/formats.ts'
import { isText, members } from '../../log/json.ts'
import { isMessage, isReply, messageOf, producerOf } from '../../log/messages.ts'
import { problemOf } from '../../log/rules/problem-of.ts'
import { EDITOR, type ForeignChange, recogniseForeign } from '../../recall/format/other-plugins.ts'
import { Replacements } from '../../recall/tree/replacements.ts'
import { isOurs, markerLine, rangeOf, tombstoneEvent } from '../../recall/format/tombstone.ts'
import type { Fold } from '../../surface-fold/fold.ts'
import { protectedHead } from '../../surface-fold/surface.ts'
import { mintedId } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'
import { fixOverSurface } from '../surface.ts'
import { isBlank } from './blank-prompt.ts'

const UNKNOWN: ForeignChange = { writer: 'another plugin', kind: 'cut' }

/** Makes each harmful marker a user message at the same seq. */
const remedy: Remedy = (log, note) => {
  const { events, format } = log
  const replacements = new Replacements()
  let lastToolCall = -1

  const fixOne = (event: SessionEvent, fold: Fold): SessionEvent | undefined => {
    const { seq, time } = event
    const range = format.surfaceRoles.has(event.type) ? replacedRange(event) : undefined
    const shadowed = range && fold.nodes.span(range)
    if (!shadowed || shadowed[0] === protectedHead(fold.nodes)) return undefined
    // A user message whose type was changed by hand still holds its message in `data`.
    const message = messageOf(event) ?? (isMessage(event.data) ? event.data : undefined)
    const foreign = message && writerOf(event, message)
    if (!message || !foreign || !isHarmful(event, message, fold, events[seq + 1])) return undefined

    const seqs = shadowed.map((node) => node.seq)
    const content = markerLine(lastToolCall > (shadowed[0]?.origin ?? seq))
    const own = asUserMessage(
      event,
      seqs,
      isBlank(message) ? { ...message, content } : message,
      foreign,
      format,
    )
    if (!own) return undefined
    const replacement = replacements.add(own)
    const fix = (message: string): void => note({ kind: 'tombstone', seq, message })
    if (replacement?.kind !== 'recall' || foreign.writer === EDITOR) {
      fix(`rewrite the ${foreign.kind} by ${foreign.writer} as a sound user message; it stays in force`)
      return own
    }
    const { target } = replacement
    fix(
      `rewrite the recall by ${foreign.writer} as our tombstone; the messages from seq ${target} stay recalled`,
    )
    const parts = { id: mintedId(event), action: 'recall', target, shadowed: seqs, content } as const
    const { type, ...rest } = tombstoneEvent(format, parts)
    return { type, seq, time, ...rest }
  }

  if (!events.some(replacedRange)) return events
  return fixOverSurface(log, (event, fold) => {
    if (event.type === 'tool/call') lastToolCall = event.seq
    const fixed = fixOne(event, fold)
    if (!fixed) replacements.add(event)
    return fixed ?? event
  })
}

/** Undefined for what must not become a user message: DSH's replacements, ours, and an edited reply. */
function writerOf(event: SessionEvent, message: Message): ForeignChange | undefined {
  const isDshs = event.type === 'tool/result' || producerOf(message) === 'compact-checkpoint'
  if (isDshs || isOurs(message)) return undefined
  if (isBlank(message)) return recogniseForeign(event, message) ?? UNKNOWN
  return message.role === 'user' ? recogniseForeign(event, message) : undefined
}

function isHarmful(
  event: SessionEvent,
  message: Message,
  { format, turns }: Fold,
  next?: SessionEvent,
): boolean {
  // No later format lets a reply replace anything.
  if (problemOf(event, format) || event.type === 'assistant/message') return true
  if (event.type === 'user/message') return isBlank(message)
  // A marker outside any step is harmful, unless an edited reply follows it. Then stray-reply.ts puts a turn around
  // both.
  if (turns.step === undefined) return !next || !isReply(next)
  const { turn, step } = members(event.data)
  return turn !== turns.turn || step !== turns.step
}

/** Keeps as much of the marker as a sound user message can hold. */
function asUserMessage(
  event: SessionEvent,
  seqs: readonly number[],
  { id, content, source }: Message,
  { writer, kind }: ForeignChange,
  format: Format,
): SessionEvent | undefined {
  const posesAsDsh = source.kind === 'model' || source.kind === 'system-prompt'
  const named = pluginSource(format, writer)
  // An edit must keep its source, since without that it would be read as a cut.
  const sources = kind === 'edit' ? [source] : posesAsDsh ? [named] : [source, named]
  const { seq, time } = event
  const envelope = {
    type: 'user/message',
    seq,
    time,
    surfaceOp: replaceOp(format, rangeOf(seqs)),
    sourceEventSeqs: seqs,
  }
  const data = { id: isText(id) ? id : mintedId(event), role: 'user', content }
  return sources
    .map((source) => ({ ...envelope, data: { ...data, source } }))
    .find((candidate) => !problemOf(candidate, format))
}

export const markers: Harm = { remedy }
