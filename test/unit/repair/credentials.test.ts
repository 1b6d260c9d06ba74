import { expect, test } from 'vitest'
import { credentialsIn } from '../../../src/offline/secrets/detector.ts'
import { Masker } from '../../../src/offline/secrets/masker.ts'
import { madeUp, privateKey } from '../../support/made-up-keys.ts'

const found = (text) => credentialsIn(text).map(({ kind, start, end }) => [kind, text.slice(start, end)])
const maskSecrets = (text) => new Masker().text(text)
const GITHUB = `ghp_${madeUp(36)}`

test.for([
  ['api-key', `sk-${madeUp(32)}`],
  ['google', `AIza${madeUp(35)}`],
  ['github', GITHUB],
  ['github', `github_pat_${madeUp(22)}`],
  ['gitlab', `glpat-${madeUp(20)}`],
  ['npm', `npm_${madeUp(36)}`],
  ['huggingface', `hf_${madeUp(30)}`],
  ['aws', `AKIA${madeUp(16).toUpperCase()}`],
  ['alibaba', `LTAI${madeUp(12)}`],
  ['tencent', `AKID${madeUp(32)}`],
  ['slack', `xoxs-${madeUp(10)}`],
  ['stripe', `rk_test_${madeUp(16)}`],
  ['stripe', `whsec_${madeUp(24)}`],
  ['jwt', `eyJ${madeUp(17)}.eyJ${madeUp(30)}.${madeUp(43)}`],
  // Only the library knows these.
  ['anthropic', `sk-ant-api03-${madeUp(93)}AA`],
  ['groq', `gsk_${madeUp(52)}`],
  ['sendgrid', `SG.${madeUp(22)}.${madeUp(43)}`],
  ['databricks', `dapi${'0a1b'.repeat(8)}`],
  ['tailscale', `tskey-auth-${madeUp(12)}-${madeUp(30)}`],
])('a token of %s is found wherever a word can stand: %#', ([kind, token]) => {
  for (const before of [
    '',
    'a ',
    '密钥是',
    'A=',
    '"',
    'a\\n',
    'a%3D',
    '\u001B[31m',
    '\\u003d',
    `${GITHUB}x/`,
  ])
    for (const after of ['', '.', '。', '",', '\\n'])
      expect(found(before + token + after).at(-1), before + after).toEqual([kind, token])
})

test.for([
  ['redis://:%s@cache', 'pw'],
  ['postgres://app:%s@db.internal:5432/shop', 'postgres'],
  ['https://ann:%s@example.com, ann@example.com', 'p@ss:w"rd'],
  ['DB_PASSWORD=%s', 'hunter2!x'],
  ['DB_\u001B[01;31m\u001B[KPASSWORD\u001B[m\u001B[K=%s', 'hunter2!x'],
  ['{\\"password\\": \\"%s\\"}', 'Summer2024'],
  ['aws_secret_access_key = %s', `${madeUp(19)}/${madeUp(20)}`],
  ['curl -H "Authorization: Bearer %s"', madeUp(24)],
  ['{"apiKey":"%s"}', '3f786850e387550fdab836ed7e6dc881'],
  ['https://hooks.slack.com/services/T01/B01/%s', madeUp(24)],
])('in %s, only the credential is found', ([form, value]) => {
  expect(found(form.replace('%s', value)).map(([, text]) => text)).toEqual([value])
})

test.for([
  ['as it is', (pem) => pem],
  ['in JSON', (pem) => JSON.stringify({ pem: `${pem}\n` })],
  ['with line numbers', (pem) => pem.replace(/^/gm, '12: ')],
  ['on one line', (pem) => pem.replaceAll('\n', ' ')],
  ['cut off', (pem) => `${pem.slice(0, 220)}\n\n[truncated] The rest of the text stays.`],
])('a private key is masked %s', ([, spell]) => {
  const text = spell(privateKey('a'))
  const masked = maskSecrets(text)
  expect(masked).toMatch(/PRIVATE KEY-----[^A-Za-z]*n?\[secret\]/)
  expect(masked).not.toMatch(/[A-Za-z\d]{12}/)
  expect(masked.slice(-20)).toBe(text.slice(-20))
  expect(maskSecrets(masked)).toBe(masked)
})

test.for([
  'session-3b6674c3-0000-4000-8000-123456789abc and call_00_Ab3dE6gH9jK2mN5pQ8sT',
  '/home/ann/.dsh/sessions/--work-sk-learn-demo-2024-final--/session-1',
  'commit 3f786850e387550fdab836ed7e6dc881de23001b',
  'a task-management-application-2024 with sk-learn-and-other-libraries',
  'postgres://app:${DB_PASSWORD}@db postgres://app:********@db postgres://app:[secret]@db',
  '{"url":"http://localhost:3000","email":"ann@example.com"}',
  'const password = request.body.password2; password = sha256digest(input); token = getAccessTokenForUser',
  'if (line === "-----BEGIN PRIVATE KEY-----") return\nconst END = "-----END PRIVATE KEY-----"',
])('nothing is found in %s', (text) => {
  expect(found(text)).toEqual([])
})

// Each would run far past the test's time limit if its pattern took quadratic time.
test.for([
  'sk-',
  '-eyJ',
  'eyJaaaaaaaa.',
  'xoxb-',
  'SG.a',
  'a1',
  '://a:',
  '://a:b@',
  '://',
  'password=',
  'token: ',
  '\\',
  ' ',
  '-----BEGIN PRIVATE KEY-----',
  '-----BEGIN PRIVATE KEY-----\\n a',
  `${GITHUB} `,
])('a megabyte of %j is searched', (unit) => {
  const text = `${unit.repeat(2 ** 20 / unit.length)} ${GITHUB}`
  expect(credentialsIn(text).at(-1).end).toBe(text.length)
})

test("a terminal's colour code is no part of the password before it", () => {
  const password = `a1${madeUp(10)}`
  const masked = new Masker().text(`\u001B[2mpassword=${password}\u001B[0m`)
  expect(masked).toBe('\u001B[2mpassword=[secret]\u001B[0m')
  expect(new Masker().value([`password=${password}\u001B[0m`, `I typed ${password}.`])[1]).toBe(
    'I typed [secret].',
  )
})
