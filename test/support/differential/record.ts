/**
 * Records the logs that the differential test mutates: `node test/support/differential/record.ts [line…]`. Each line
 * of DSH lives through the same story with the mock model. DSH's own prose and the machine's paths are taken out.
 */
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'
import { Dsh } from '../dsh/dsh.ts'
import { LINES, lineNamed } from '../dsh/lines.ts'
import { call } from '../dsh/mock-model.ts'
import { RECORDED } from './logs.ts'

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

async function live(dsh: Dsh) {
  const { model } = dsh
  // An echo would repeat DSH's own prompts.
  model.otherwise = ({ kind }) => `The mock model answers a ${kind} request with several words.`
  const todos = [{ content: 'peel', status: 'in_progress' }]
  model.on(
    'apple',
    { reasoning: 'A list comes first.', text: 'I will plan it.', ...call('todo_write', { todos }) },
    { calls: ['pip', 'none'].map((name) => ({ name: 'read', args: { file_path: `${name}.txt` } })) },
  )
  writeFileSync(join(dsh.project, 'pip.txt'), 'pip\n')
  const tools = await dsh.conversation('apple')
  await tools.say([
    { type: 'text', text: 'banana' },
    { type: 'image', mediaType: 'image/png', data: PIXEL, name: 'pixel.png' },
  ])
  await (await tools.fork()).say('cherry')

  model.on('damson', { status: 500 })
  model.on('elder', { status: 400 })
  const troubled = await dsh.conversation('damson', 'elder')
  await troubled.begin('fig')
  await troubled.send('grape', 'steer')
  await troubled.cancel()
  await troubled.say('hazel')

  const compacted = await dsh.conversation('kiwi '.repeat(2000), 'lemon '.repeat(2000))
  await compacted.compact()
  await compacted.command('/plan')
  await compacted.call('rename', { title: 'Fruit' })
  await compacted.say('mango')

  model.on('nut', call('subagent', { description: 'crack', prompt: 'olive', run_in_background: false }))
  model.on('pear', call('create_goal', { objective: 'ripen', max_goal_rounds: 1 }))
  await (await dsh.conversation('nut', 'pear')).stored()
}

function rowsOf(file: string) {
  const frames = []
  for (let rest = readFileSync(file); rest.length > 0;) {
    const { buffer, engine } = zstdDecompressSync(rest, { info: true })
    frames.push(buffer)
    rest = rest.subarray(engine.bytesWritten)
  }
  return Buffer.concat(frames).toString().trimEnd().split('\n')
}

/** Keeps names, ids and what the mock model said. Equal texts stay equal. */
function scrubber(scratch: string) {
  const texts = new Map<string, string>()
  return (line: string) => {
    const row = JSON.parse(line.replaceAll(scratch, '/scratch'))
    const isTheModels = /^assistant\/|-chunks$|^tool\/call$/.test(row.type)
    return JSON.stringify(row, (key, value) => {
      if (key === 'tools')
        return value.slice(0, 2).map((tool) => ({ ...tool, parameters: { type: 'object' } }))
      if (key === 'entries') return value.slice(0, 1)
      if (isTheModels || typeof value !== 'string' || !/\s/.test(value)) return value
      if (!texts.has(value)) texts.set(value, `text ${texts.size + 1}`)
      return texts.get(value)
    })
  }
}

const names = process.argv.slice(2)
mkdirSync(RECORDED, { recursive: true })
for (const line of names.length > 0 ? names.map(lineNamed) : LINES) {
  const dsh = new Dsh({ line })
  try {
    await dsh.start()
    await live(dsh)
    await dsh.stop()
    const scrub = scrubber(dirname(dsh.home))
    const logs = globSync(join(dsh.home, 'sessions/*/*/session*.zstd')).map((file) => rowsOf(file).map(scrub))
    logs.sort(([a], [b]) => JSON.parse(a).createdAt - JSON.parse(b).createdAt)
    writeFileSync(join(RECORDED, `${line.name}.jsonl`), `${logs.flat().join('\n')}\n`)
  } finally {
    await dsh.dispose()
  }
}
