/** What each route takes. Unknown keys are dropped. */
import * as v from 'valibot'
import type { DropTarget, Request } from '../../../recall/plan/request.ts'
import type { ReadBody, WriteBody } from '../../protocol.ts'

/** The actions other than a recall. A preview names one by a flag. */
const FLAGGED = ['undo', 'switch', 'drop', 'putBack'] as const
type Action = 'recall' | (typeof FLAGGED)[number]

const NO_SEQ = 'must be a seq, as a number or a decimal string'

const id = v.pipe(v.string('must be a string'), v.nonEmpty('must not be empty'))
const flag = v.optional(v.boolean('must be true or false'))
const decimal = v.pipe(v.string(), v.digits(NO_SEQ), v.transform(Number))
const seq = v.pipe(v.union([v.number(), decimal], NO_SEQ), v.safeInteger(NO_SEQ), v.minValue(0, NO_SEQ))
const NO_INDEX = 'must be a whole number from 0'
const index = v.pipe(v.number(NO_INDEX), v.safeInteger(NO_INDEX), v.minValue(0, NO_INDEX))
const attachment = v.optional(index)
const NO_BASE64 = 'must be base64'
const upload = v.object({
  name: v.string('must be a string'),
  mediaType: v.string('must be a string'),
  // A pattern for base64 would overflow the stack on a large file.
  data: v.pipe(
    v.string(NO_BASE64),
    v.check((data) => Buffer.from(data, 'base64').toString('base64') === data, NO_BASE64),
  ),
})
const resend = v.union(
  [
    v.literal(true),
    v.object({ text: v.string(), remove: v.optional(v.array(index)), add: v.optional(v.array(upload)) }),
  ],
  'must be true, or an object with a `text`, and perhaps `remove` and `add`',
)

function body<const Entries extends v.ObjectEntries>(entries: Entries) {
  return v.object({ sessionId: id, ...entries }, 'is required')
}

/** Lets `check` make the value of the whole body, or say in a string what is wrong with it. */
function whole<Input, Output extends object>(check: (input: Input) => Output | string) {
  return v.rawTransform<Input, Output>(({ dataset, addIssue, NEVER }) => {
    const checked = check(dataset.value)
    if (typeof checked !== 'string') return checked
    addIssue({ message: checked })
    return NEVER
  })
}

const TARGET = { messageId: v.optional(id), boundary: v.optional(seq) }

const MOVE = body({
  ...TARGET,
  undo: flag,
  switch: flag,
  drop: flag,
  putBack: flag,
  attachment,
  items: v.optional(
    v.pipe(
      v.array(v.object({ messageId: id, attachment }, 'is required'), 'must be a list'),
      v.nonEmpty('must not be empty'),
    ),
  ),
  expectLast: v.nullish(id),
  stop: flag,
  discardQueued: flag,
  stopWork: flag,
  resend: v.optional(resend),
  requestId: v.optional(id),
})

export const NOTHING = v.object({})
export const SESSION = body({})
export const MESSAGE = body({ messageId: id })
export const FILE = body({ attachmentId: id })
export const PAGE = body({ before: seq, messages: v.pipe(index, v.minValue(1, 'must be at least 1')) })
export const SPANS = body({
  spans: v.pipe(
    v.array(v.object({ from: seq, to: seq }, 'is required'), 'must be a list'),
    v.checkItems(
      ({ from, to }, at, spans) => from < to && from >= (spans[at - 1]?.to ?? 0),
      'must not be empty, and must follow the span before it',
    ),
  ),
})

export const READ: v.GenericSchema<unknown, ReadBody> = v.pipe(
  body({ ...TARGET, against: v.optional(id), dropped: flag }),
  whole(({ sessionId, against, dropped, ...named }) => {
    const target = targetOf(named)
    if (against !== undefined && !named.messageId) return '`against` needs a `messageId`'
    if (dropped && (against !== undefined || !named.messageId)) return '`dropped` takes a `messageId` alone'
    return typeof target === 'string' ? target : { sessionId, against, dropped, ...target }
  }),
)

/** The body of a write, whose route says which action it is, or of a preview, whose flags do. */
export function moveBody(routeAction?: Action): v.GenericSchema<unknown, WriteBody> {
  return v.pipe(
    MOVE,
    whole(
      ({ messageId, boundary, attachment, items, undo, switch: toAttempt, drop, putBack, ...options }) => {
        const flags = { undo, switch: toAttempt, drop, putBack }
        const action = routeAction ?? FLAGGED.find((name) => flags[name]) ?? 'recall'
        const contrary = FLAGGED.find((name) => flags[name] === (action !== name))
        if (contrary) return `\`${contrary}\` contradicts the route, or another flag`
        if (options.resend && action !== 'recall') return 'Only a recall takes `resend`'
        const request = requestOf(action, { messageId, boundary, attachment, items })
        return typeof request === 'string' ? request : { ...options, ...request }
      },
    ),
  )
}

interface Named {
  readonly messageId?: string
  readonly boundary?: number
  readonly attachment?: number
  readonly items?: readonly DropTarget[]
}

function requestOf(action: Action, named: Named): Request | string {
  const { messageId, boundary, attachment, items } = named
  if (action === 'drop' || action === 'putBack') {
    const targets = dropTargetsOf(named)
    return typeof targets === 'string'
      ? targets
      : action === 'drop'
        ? { drop: targets }
        : { putBack: targets }
  }
  if (attachment !== undefined || items) return 'Only a drop takes `attachment` or `items`'
  if (action === 'recall') return targetOf({ messageId, boundary })
  if (action === 'undo') return messageId ? 'An undo takes no `messageId`' : { undo: true, boundary }
  return messageId && boundary === undefined
    ? { switch: true, messageId }
    : 'A switch takes a `messageId` alone'
}

function targetOf({ messageId, boundary }: Named): { messageId: string } | { boundary: number } | string {
  if (boundary === undefined) return messageId ? { messageId } : 'Send a `messageId` or a `boundary`'
  return messageId ? 'Send `messageId` or `boundary`, not both' : { boundary }
}

function dropTargetsOf({ messageId, boundary, attachment, items }: Named): readonly DropTarget[] | string {
  if (boundary !== undefined) return 'A drop names its message by `messageId`'
  if (!items) return messageId ? [{ messageId, attachment }] : 'Send a `messageId`, or `items`'
  return messageId || attachment !== undefined ? 'Send `messageId` or `items`, not both' : items
}
