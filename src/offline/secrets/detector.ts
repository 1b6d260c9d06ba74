/** The detector of credentials, with secretlint's recommended rules as its library of patterns. */
import { createRequire } from 'node:module'
import { type Credential, findCredentials } from '../../repair/secrets/credentials.ts'

/** The part of secretlint's interface for rules that we use. Its own engine is asynchronous, and made for files. */
interface Rule {
  readonly meta: { readonly id: string }
  create(context: object, options: object): { file(source: { readonly content: string }): void }
}

/** These go by the text around a word, which they are not given. `findCredentials` does their work. */
const NEEDS_CONTEXT = /-(?:aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/
/** The one token of the library's that is an address. A word begins behind the colon. */
const SLACK_HOOK = /\/\/hooks\.slack\.com\/services\/\w+\/\w+\/(\w{16,})/g

let reported: Credential[] = []
let checks: ReturnType<Rule['create']>[] | undefined

export function credentialsIn(text: string): Credential[] {
  return findCredentials(text, secretlint)
}

function secretlint(content: string): Credential[] {
  reported = Array.from(content.matchAll(SLACK_HOOK), ({ index, 0: address, 1: token = '' }) => {
    const end = index + address.length
    return { kind: 'slack', start: end - token.length, end }
  })
  for (const check of (checks ??= loadChecks())) check.file({ content })
  return reported
}

/** Most output has no word that could be a token, so the rules are loaded only when one turns up. */
function loadChecks(): ReturnType<Rule['create']>[] {
  const load = createRequire(import.meta.url)
  const { rules } = load('@secretlint/secretlint-rule-preset-recommend') as { rules: readonly Rule[] }
  return rules
    .filter(({ meta }) => !NEEDS_CONTEXT.test(meta.id))
    .map((rule) => {
      const kind = rule.meta.id.replace('@secretlint/secretlint-rule-', '')
      const report = ({ range: [start, end] }: { range: [number, number] }): void => {
        reported.push({ kind, start, end })
      }
      return rule.create({ createTranslator: () => () => '', report }, {})
    })
}
