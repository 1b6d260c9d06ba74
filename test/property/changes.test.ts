/** Generated edits by DSH's own file tools, taken back by real git. */
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { changesOf } from '../../src/conversation/changes/changes.ts'
import { workIn } from '../../src/conversation/changes/work.ts'
import { openProject } from '../../src/log/store/project.ts'
import { Project } from '../support/file-tools.ts'
import { inUsualRun, runs } from '../support/property.ts'

const PATHS = ['cart.js', 'src/购物车 清单.txt', 'a "b".md']
const path = fc.constantFrom(...PATHS)
const ending = fc.record({ lineEnd: fc.constantFrom('\n', '\n', '\r\n'), isOpen: fc.boolean() })
const spell = (lines, { lineEnd, isOpen }) =>
  lines.join(lineEnd) + (isOpen || lines.length === 0 ? '' : lineEnd)
const plainLines = (text) => text?.replaceAll('\r\n', '\n').replace(/\n$/, '')

async function changesIn(project, story, prompt, subagents = {}) {
  const { history } = story
  const spans = history.visibility.spansOf(story.seqOf(prompt))
  const work = await workIn(history, spans, { subagentLog: async (id) => subagents[id]?.history })
  return changesOf(work, await openProject(project.folder))
}

/** Few different lines, so that most stretches of a file have a twin. */
const lines = fc.array(fc.constantFrom('a', 'b', '}', '', '-- 中', '\\ x'), { maxLength: 24, size: 'max' })
const text = fc.tuple(lines, ending).map(([all, end]) => spell(all, end))
const step = fc.oneof(
  fc.record({ tool: fc.constant('read'), path }),
  fc.record({ tool: fc.constant('write'), path, text }),
  {
    weight: 3,
    arbitrary: fc.record({
      tool: fc.constant('edit'),
      path,
      from: fc.nat(60),
      length: fc.integer({ min: 1, max: 30 }),
      text: fc.constantFrom('', 'a', 'new', '\n', 'a\nb\n', '\n}\n\n'),
      everywhere: fc.boolean(),
    }),
  },
)

async function perform(project, steps) {
  const calls = []
  for (const { tool, path, text, from, length, everywhere } of steps) {
    const now = project.files[path]?.replaceAll('\r\n', '\n') ?? ''
    const old = now.slice(from % now.length).slice(0, length)
    if (tool === 'read') calls.push(await project.read(path))
    if (tool === 'write') calls.push(await project.write(path, text))
    if (tool === 'edit' && old !== '' && old !== text)
      calls.push(await project.edit(path, old, text, everywhere))
  }
  return calls
}

test('a patch gives each of its files back as it was, and every other file is named and left alone', async () => {
  const tally = { exact: 0, guessed: 0, leftOut: 0 }
  const scene = fc.record({
    files: fc.dictionary(path, text, { minKeys: 2 }),
    kept: fc.array(step, { maxLength: 3 }),
    recalled: fc.array(step, { minLength: 1, maxLength: 6 }),
    below: fc.constantFrom(undefined, undefined, '', 'packages/店'),
  })
  const law = fc.asyncProperty(scene, async ({ files, kept, recalled, below }) => {
    const project = new Project(files, { below })
    try {
      const keptCalls = await perform(project, kept)
      const before = project.files
      const story = project
        .tell({ kept: keptCalls, recalled: await perform(project, recalled) })
        .recall('recalled')
      const after = project.files
      const changes = await changesIn(project, story, 'recalled')
      expect(project.files).toEqual(after)
      if (changes.patch) project.takeBack(changes.patch)

      const now = project.files
      for (const path of PATHS) {
        const change = changes.files.find((file) => file.path === path)
        const kind = change?.leftOut ? 'leftOut' : change?.guessesLineEnds ? 'guessed' : 'exact'
        if (change) tally[kind]++
        const seen = kind === 'guessed' ? plainLines : (text) => text
        expect(seen(now[path]), `${path}, ${kind}`).toBe(seen((kind === 'leftOut' ? after : before)[path]))
      }
    } finally {
      project.remove()
    }
  })
  await fc.assert(law, runs(150))
  inUsualRun(() => expect(tally.exact).toBeGreaterThan(tally.leftOut * 3))
})

/** Each change names a line of a file of twenty by its number, and no two name the same or neighbouring ones. */
const lineChanges = fc.uniqueArray(
  fc.record({
    line: fc.nat(9).map((half) => half * 2),
    by: fc.constantFrom('kept', 'agent', 'agent', 'subagent', 'hand'),
    how: fc.constantFrom('change', 'remove', 'grow'),
  }),
  { selector: ({ line }) => line, minLength: 2, maxLength: 8 },
)

test('the kept turns’ work and later edits by hand stay, however near they lie', async () => {
  const law = fc.asyncProperty(lineChanges, ending, fc.boolean(), async (changes, end, isCrlfInGit) => {
    const original = Array.from({ length: 20 }, (_, line) => `line ${line};`)
    const becomes = ({ line, how, by }) =>
      ({ change: [`${by} ${line};`], remove: [], grow: [original[line], `${by} ${line};`] })[how]
    const fileWith = (made) => {
      const changed = (line) => made.find((change) => change.line === line)
      return spell(
        original.flatMap((text, line) => (changed(line) ? becomes(changed(line)) : text)),
        end,
      )
    }
    const project = new Project({ 'f.txt': fileWith([]) }, { below: '' })
    const work = async (by) => {
      const calls = [await project.read('f.txt')]
      for (const change of changes.filter((it) => it.by === by)) {
        const replacement = becomes(change).map((line) => `${line}\n`)
        calls.push(await project.edit('f.txt', `${original[change.line]}\n`, replacement.join('')))
      }
      return calls
    }
    try {
      const turns = { kept: await work('kept'), recalled: await work('agent') }
      const story = project.tell(turns).append({ type: 'subagent/catalog', data: { childId: 'child' } })
      const createdAt = story.events.at(-1).time
      const child = project.tell({ task: await work('subagent') }, { id: 'child', createdAt })
      project.save('f.txt', fileWith(changes))

      const { files, patch } = await changesIn(project, story, 'recalled', { child })
      expect(files.filter(({ leftOut, guessesLineEnds }) => leftOut || guessesLineEnds)).toEqual([])
      // Git for Windows converts line ends by default.
      if (patch) project.takeBack(patch, ['-c', `core.autocrlf=${isCrlfInGit && end.lineEnd === '\r\n'}`])
      expect(project.text('f.txt')).toBe(fileWith(changes.filter(({ by }) => by === 'kept' || by === 'hand')))
    } finally {
      project.remove()
    }
  })
  await fc.assert(law, runs(80))
})
