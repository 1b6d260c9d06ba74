/** DSH 0.2 masks credentials in the page, with a rule that it offers to every plugin. Earlier versions mask nothing. */
import type { Context } from './types.ts'

interface TextRule {
  readonly id: string
  match(text: string, from: number): Secret | undefined
}

interface Secret {
  readonly start: number
  readonly end: number
  readonly data: { readonly masked: string }
}

/** Give it whole text: the rule does not know a credential that has been shortened. */
export function maskSecrets(ctx: Context, text: string): string {
  const ui = ctx.get('uiConversation') as { userText?: { entries(): readonly TextRule[] } } | undefined
  const rule = ui?.userText?.entries().find(({ id }) => id === 'secret')
  let masked = ''
  let from = 0
  for (let secret = rule?.match(text, from); secret; secret = rule?.match(text, from)) {
    masked += text.slice(from, secret.start) + secret.data.masked
    from = secret.end
  }
  return masked + text.slice(from)
}
