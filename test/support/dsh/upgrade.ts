/** DSH's published stages from format v0 to v3, as a second judge of its upgrade. */
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type SessionEvent, type SessionHeader, encodeLog, formatOf } from '../../../src/log/index.ts'
import { lineNamed } from './lines.ts'
import { installDsh } from './runtime.ts'

const { resolve } = createRequire(join(await installDsh(lineNamed('0.1.5')), 'package.json'))
const load = (name: string) => import(pathToFileURL(resolve(`@deepseek-ai/dsh-session-format${name}`)).href)
const [core, first, second, third] = await Promise.all(['', '-v0-to-v1', '-v1-to-v2', '-v2-to-v3'].map(load))

const MIGRATIONS = [first.sessionFormatV0ToV1, second.sessionFormatV1ToV2, third.sessionFormatV2ToV3]

/** The bytes of the v3 log that DSH makes of a v0 log. Throws if DSH refuses it. */
export function upgradePublished(header: SessionHeader, events: readonly SessionEvent[]): Buffer {
  const upgraded = MIGRATIONS.reduce(migrate, decode(header, events))
  third.restoreReleasedV3Artifact(upgraded, formatOf({ version: 3 }).knownTypes)
  const codec = third.releasedV3SessionFormatCodec
  const rows = [
    codec.encodeHeader(upgraded.header, upgraded.inheritedEventCount),
    ...upgraded.events.map((event) => codec.encodeEvent(event)),
  ]
  return Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(''))
}

function decode(header: SessionHeader, events: readonly SessionEvent[]) {
  const lines = encodeLog(header, events, 'plain').toString().trimEnd().split('\n')
  const [head, ...rows] = lines.map((line) => JSON.parse(line))
  const decoder = first.releasedV0SessionFormatCodec.createDecoder(head, 'strict')
  const output = new core.SessionFormatEventCollector()
  for (const row of rows) decoder.decodeRow(row, output)
  return { header: decoder.header, inheritedEventCount: decoder.finish(output), events: output.values }
}

function migrate(source, migration) {
  const header = migration.migrateHeader(source.header)
  const stage = migration.createStage({
    sourceHeader: source.header,
    targetHeader: header,
    sourceInheritedEventCount: source.inheritedEventCount,
    sourceKind: source.header.version === 0 ? 'decoded' : 'transformed',
  })
  const output = new core.SessionFormatEventCollector()
  for (const event of source.events) stage.transformEvent(event, output)
  return { header, inheritedEventCount: stage.finish(output), events: output.values }
}
