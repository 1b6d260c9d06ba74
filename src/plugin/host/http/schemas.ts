/** What each route takes. Unknown keys are dropped. */
import * as v from 'valibot'
import type { Request } from '../../../recall/plan/request.ts'
import type { ReadBody, WriteBody } from '../../protocol.ts'

type Action = 'recall' | 'undo' | 'switch'

const NO_SEQ = 'must be a seq, as a number or a decimal string'

const id = v.pipe(v.string('must be a string'), v.nonEmpty('must not be empty'))
const flag = v.optional(v.boolean('must be true or false'))
const decimal = v.pipe(v.string(), v.digits(NO_SEQ), v.transform(Number))
const seq = v.pipe(v.union([v.number(), decimal], NO_SEQ), v.safeInteger(NO_SEQ), v.minValue(0, NO_SEQ))
const resend = v.union(
  [v.literal(true), v.object({ text: v.string() })],
  'must be true, or an object with a `text`',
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

export const READ: v.GenericSchema<unknown, ReadBody> = v.pipe(
  body(TARGET),
  whole(({ sessionId, ...named }) => {
    const target = targetOf(named)
    return typeof target === 'string' ? target : { sessionId, ...target }
  }),
)

/** The body of a write, whose route says which action it is, or of a preview, whose flags do. */
export function moveBody(routeAction?: Action): v.GenericSchema<unknown, WriteBody> {
  return v.pipe(
    MOVE,
    whole(({ messageId, boundary, undo, switch: toAttempt, ...options }) => {
      const action = routeAction ?? (undo ? 'undo' : toAttempt ? 'switch' : 'recall')
      if (undo === (action !== 'undo')) return '`undo` contradicts the route'
      if (toAttempt === (action !== 'switch')) return '`switch` contradicts the route, or `undo`'
      if (options.resend && action !== 'recall') return 'Only a recall takes `resend`'
      const request = requestOf(action, { messageId, boundary })
      return typeof request === 'string' ? request : { ...options, ...request }
    }),
  )
}

interface Named {
  readonly messageId?: string
  readonly boundary?: number
}

function requestOf(action: Action, { messageId, boundary }: Named): Request | string {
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
