import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { doubtfulPaths, piecesOf } from '../../../src/plugin/client/dsh/references.ts'

const drawn = (text) =>
  piecesOf(text)
    .map((piece) => (typeof piece === 'string' ? piece : `<${piece.appearance} ${piece.label}>`))
    .join('')

test.for([
  ['see @src/a.ts.', 'see <file a.ts>.'],
  ['@docs/ and @"my notes/b c.md"', '<folder docs/> and <file b c.md>'],
  ['@"my notes/ and @"my notes/b.md"', '<folder my notes/> and <file b.md>'],
  ['看@[a \\] b](dsh-session:ImEi)吧', '看<session a ] b>吧'],
  ['write to me@example.com', 'write to me@example.com'],
  ["@app.get('/') and @ alone", "@app.get('/') and @ alone"],
  ['add @types/node and a @media rule', 'add @types/node and a @media rule'],
  ['@a,@[old](dsh-session:x)', '@a,<session old>'],
  ['open @page(1).tsx', 'open <file page(1).tsx>'],
  ['```\n@src/a.ts @x.y\n```\n@src/b.ts', '```\n@src/a.ts @x.y\n```\n<file b.ts>'],
  ['~~~\n@src/a.ts @[old](dsh-session:x)', '~~~\n@src/a.ts <session old>'],
])('%s is drawn as %s', ([text, expected]) => {
  expect(drawn(text)).toBe(expected)
})

test('only a word whose spelling leaves a doubt has to be looked up', () => {
  const text =
    '@Makefile, @pytest.fixture @types/node @src/a.ts @docs/ @"a b" @C:\\a @/etc/hosts\n```\n@media'
  expect(doubtfulPaths(text)).toEqual(['Makefile', 'pytest.fixture', 'types/node'])
})

test('the pieces of any text spell that text', async () => {
  const unit = fc.constantFrom('@', '@[', '](dsh-session:x)', ']', '\\', '"', ' ', '\n', '/', '.', 'a', '```')
  const spelled = (text) => piecesOf(text).map((piece) => piece.ref ?? piece)
  await fc.assert(
    fc.property(fc.string({ unit }), (text) => spelled(text).join('') === text),
    { seed: 1, numRuns: 2000 },
  )
})
