/** Files as people bring them. */
import { gzipSync, zstdCompressSync } from 'node:zlib'
import { Zip, ZipDeflate, zipSync } from 'fflate'
import { describe, expect, test } from 'vitest'
import { story } from '../../../src/testing/index.ts'
import { dshRecall, jsonLines } from '../../support/cli.ts'
import { plainText, scratchHome } from '../../support/home.ts'

/** As DSH makes it: streamed, so that each entry's size comes after its content. */
function exportZip(files) {
  const chunks = []
  const zip = new Zip((_error, chunk) => chunks.push(chunk))
  for (const [name, text] of Object.entries(files)) {
    const entry = new ZipDeflate(name)
    zip.add(entry)
    entry.push(Buffer.from(text), true)
  }
  zip.end()
  return Buffer.concat(chunks)
}

const runOn = (content, command, ...args) =>
  dshRecall([command, scratchHome().write('brought', content), '--json', ...args])

describe.for([4, 0])('on v%i', (version) => {
  const clean = plainText(story(version).turn('你好').turn('two').recall('two'))

  test.for([
    ['an export zip', exportZip({ 'subagents/x/session.jsonl': '', 'session.jsonl': clean }), true, []],
    ['a zipped folder', zipSync({ 'chat/session.v4.jsonl': Buffer.from(clean) }, { level: 0 }), true, []],
    ['CRLF', clean.replaceAll('\n', '\r\n'), true, []],
    ['one zstd frame', zstdCompressSync(clean), false, ['F6']],
    ['a BOM', `\uFEFF${clean}`, false, ['F7']],
    ['a blank first line', `\n${clean}`, false, ['F7']],
    ['a blank line within', clean.replace('\n', '\n\n'), false, ['D1']],
    ['blank lines at the end', `${clean}\n`, true, ['D1']],
    ['no final line end', clean.trimEnd(), true, ['F10']],
  ])("%s replays as the clean log does, while verify gives DSH's view", async ([, content, ok, rules]) => {
    const replay = await runOn(content, 'replay')
    expect(replay).toMatchObject({ status: 0, stdout: (await runOn(clean, 'replay')).stdout })
    expect(replay.stderr === '').toBe(rules.length === 0)
    const [verdict] = jsonLines((await runOn(content, 'verify')).stdout)
    expect([verdict.ok, verdict.problems.map(({ rule }) => rule)]).toEqual([ok, rules])
  })
})

const log = plainText(story().turn('one'))

test("a subagent's log is verified with its zip, and read by its path in the zip", async () => {
  const child = plainText(story(4, { id: 'child' }).turn('delegated'))
  const zip = scratchHome().write(
    'export.zip',
    exportZip({ 'session.jsonl': log, 'subagents/child/session.jsonl': child, 'media/a.png': '' }),
  )
  const verdicts = jsonLines((await dshRecall(['verify', zip, '--json'])).stdout)
  expect(verdicts).toMatchObject(
    [`${zip}/session.jsonl`, `${zip}/subagents/child/session.jsonl`].map((file) => ({ file, ok: true })),
  )
  expect((await dshRecall(['replay', `${zip}/subagents/child`])).stdout).toContain('delegated')
  expect(await dshRecall(['replay', `${zip}/subagents/other`])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('holds no log at'),
  })
})

const stored = () => Buffer.from(zipSync({ 'session.jsonl': Buffer.from(log) }, { level: 0 }))
function withDirectoryField(zip, offset, value) {
  zip.writeUInt16LE(value, zip.lastIndexOf('PK\x01\x02') + offset)
  return zip
}

test.for([
  ['an empty file', '', 'empty'],
  ['prose', 'Dear diary\n', 'no DSH session log'],
  ['a newer format', '{"type":"session","version":5}\n', 'newer DSH'],
  ['UTF-16', Buffer.from(`\uFEFF${log}`, 'utf16le'), 'UTF-16'],
  ['gzip', gzipSync(log), 'gzip'],
  ['indented JSON', JSON.stringify(JSON.parse(log.split('\n')[0]), null, 2), 'one line'],
  ['CR line ends', log.replaceAll('\n', '\r'), 'CR alone'],
  ['a header that is no JSON, and no row', '{"type":"session",\n', 'header is damaged'],
  ['a version in quotes', log.replace(':4,', ':"4",'), 'version must be a number'],
  ['a row nested too deep', `${log}${'['.repeat(5000)}\n`, 'over the limit'],
  ['a zip of something else', zipSync({ 'a.txt': new Uint8Array(1) }), 'no session.jsonl'],
  ['a zip that is cut off', stored().subarray(0, 200), 'cut off'],
  [
    'a zip with a changed letter',
    Buffer.from(stored().toString('latin1').replace('"one"', '"two"'), 'latin1'),
    'damaged',
  ],
  ['a zip with a broken stream', exportZip({ 'session.jsonl': log }).fill(0xff, 43, 60), 'damaged'],
  ['a zip that expands past its stated size', withDirectoryField(stored(), 24, 10), 'damaged'],
  ['a zip with a password', withDirectoryField(stored(), 8, 1), 'password'],
])('%s gets one line that names the cause, and a verdict', async ([, content, cause]) => {
  const replay = await runOn(content, 'replay')
  expect(replay).toEqual({ status: 1, stdout: '', stderr: expect.stringMatching(`^error: .*${cause}.*\n$`) })
  const verify = await runOn(content, 'verify')
  expect(verify.status).toBe(1)
  expect(jsonLines(verify.stdout)).toMatchObject([
    { ok: false, events: 0, problems: [{ message: expect.stringContaining(cause) }] },
  ])
})
