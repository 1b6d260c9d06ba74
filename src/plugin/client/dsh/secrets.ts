/** DSH 0.2 masks credentials in the page, with a rule that it offers to every plugin. Earlier versions mask nothing. */
import * as v from 'valibot'
import { present, trySeam } from './seams.ts'
import type { Context } from './types.ts'

interface TextRule {
  readonly id: string
  match(text: string, from: number): unknown
}

const SECRET = v.optional(
  v.object({ start: v.number(), end: v.number(), data: v.object({ masked: v.string() }) }),
)

/** Give it whole text: the rule does not know a credential that has been shortened. */
export function maskSecrets(ctx: Context, text: string): string {
  return trySeam('secrets', () => mask(ruleOf(ctx), text)) ?? text
}

function ruleOf(ctx: Context): TextRule {
  const ui = ctx.get('uiConversation') as { userText?: { entries(): readonly TextRule[] } } | undefined
  return present(ui?.userText?.entries().find(({ id }) => id === 'secret'))
}

function mask(rule: TextRule, text: string): string {
  let masked = ''
  for (let from = 0; ;) {
    const secret = v.parse(SECRET, rule.match(text, from))
    if (secret === undefined) return masked + text.slice(from)
    if (secret.end <= from) throw new Error('The rule matched nothing new')
    masked += text.slice(from, secret.start) + secret.data.masked
    from = secret.end
  }
}
