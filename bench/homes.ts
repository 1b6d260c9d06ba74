/** Whole homes, each of a shape that is hard on the commands in another way. */
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { story } from '../src/testing/index.ts'
import { madeUp } from '../test/support/made-up-keys.ts'
import { seededRandom } from '../test/support/random.ts'
import { copyLog, textFrom, work, writeStory } from './logs.ts'
import type { Workbench } from './workbench.ts'

/** Some sessions of each home hold it, for `scan` to find and `erase` to look for. */
export const KEY = `sk-${madeUp(40)}`

const uuid = (index: number) => `session-${index.toString(16).padStart(8, '0')}-0000-4000-8000-000000000000`

function ordinary(eventCount: number, seed: string, prompt = 'Look at this') {
  const random = seededRandom(seed)
  const session = story(4, { deltaLength: 4 }).turn(prompt)
  work(session, eventCount, textFrom(random), random, true)
  return session
}

/** `count` sessions in 20 projects, each a copy of the story that `pick` gives for its index. */
async function fill(home: string, count: number, pick: (index: number) => ReturnType<typeof story>) {
  const originals = new Map()
  for (let index = 0; index < count; index++) {
    const session = pick(index)
    if (!originals.has(session))
      originals.set(session, writeStory(join(home, 'originals', String(index)), session))
    await copyLog(originals.get(session), home, uuid(index), `/project-${index % 20}`)
  }
  rmSync(join(home, 'originals'), { recursive: true })
}

export const HOMES = {
  /** Most sessions are short, and a few are long. */
  '100 mixed sessions'(home) {
    const [long, middling] = [ordinary(20_000, 'long'), ordinary(4000, 'middling', `Use ${KEY}`)]
    const short = ordinary(600, 'short').turn('The last word')
    return fill(home, 100, (index) => (index % 50 === 0 ? long : index % 5 === 0 ? middling : short))
  },
  '5,000 small sessions'(home) {
    const sessions = Array.from({ length: 99 }, (_, index) => ordinary(20, `small ${index}`))
    sessions.push(ordinary(20, 'small', `Use ${KEY}`).turn('The last word'))
    return fill(home, 5000, (index) => sessions[index % sessions.length])
  },
  '4 MB tool results'(home) {
    const text = textFrom(seededRandom('results'))
    const lines = Array.from({ length: 65_000 }, () => text(10))
    const [plain, leaky] = ['', KEY].map((end) => {
      const session = story()
      for (let turn = 0; turn < 3; turn++)
        session.turn(text(25), { tools: [{ output: `${lines.join('\n')} ${end}` }] })
      return session.turn('The last word')
    })
    return fill(home, 8, (index) => (index % 4 === 0 ? leaky : plain))
  },
  /** Each is a fork of the one before it, so all of them hold the first prompt. */
  '60 forks deep'(home) {
    const text = textFrom(seededRandom('forks'))
    let session = ordinary(1000, 'forks', `Use ${KEY}`)
    for (let index = 0; index < 60; index++) {
      const header = {
        ...session.header,
        id: uuid(index),
        ...(index > 0 && { parentSession: uuid(index - 1) }),
      }
      writeStory(home, { header, events: session.turn('The last word', { reply: text(150) }).events })
      session = session.fork()
    }
  },
  '5,000 Chinese prompts'(home) {
    const random = seededRandom('Chinese')
    const character = () => (random(12) === 0 ? '，' : String.fromCodePoint(0x4e00 + random(3000)))
    const session = story()
    for (let turn = 0; turn < 5000; turn++)
      session.turn(Array.from({ length: 10 + random(300) }, character).join(''))
    writeStory(home, session)
  },
} satisfies Record<string, (home: string) => unknown>

/** The folder of that home. One that an earlier run has made is used again. */
export async function makeHome(
  { settings }: Pick<Workbench, 'settings'>,
  name: keyof typeof HOMES,
): Promise<string> {
  const folder = join(settings.logs, name.replaceAll(/\W+/g, '-'))
  if (existsSync(folder)) return folder
  mkdirSync(`${folder}.part`, { recursive: true })
  await HOMES[name](`${folder}.part`)
  renameSync(`${folder}.part`, folder)
  return folder
}
