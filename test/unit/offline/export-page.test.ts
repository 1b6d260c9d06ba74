import { zipSync } from 'fflate'
import { describe, expect, test } from 'vitest'
import { Highlighter } from '../../../src/offline/export/page/code.ts'
import { richText } from '../../../src/offline/export/page/rich-text.ts'
import { exportLog } from '../../../src/offline/index.ts'
import { story } from '../../../src/testing/index.ts'
import { plainText, scratchHome } from '../../support/home.ts'
import { withImages } from '../../support/images.ts'
import { madeUp, privateKey } from '../../support/made-up-keys.ts'

const rendered = (text) => richText(text, new Highlighter()).text
const all = (html, pattern) => Array.from(html.matchAll(pattern), (match) => match[1])
const textOf = (html) => html.replace(/<[^>]*>/g, '')

async function pageOf(file, options = {}) {
  const page = [...(await exportLog(file, { format: 'html', ...options })).text].join('')
  return /<main>.*<\/main>/s.exec(page)[0]
}
const pageWith = (...tools) => pageOf(scratchHome().store(story().turn('go', { tools })))

describe('Markdown', () => {
  test.for([
    ['[cart.js:4](<cart.js#L4>)', '<span class="file" title="cart.js#L4">cart.js:4</span>'],
    ['[图](<C:/my docs/图.md>)', '<span class="file" title="C:/my docs/图.md">图</span>'],
    ['[x](javascript:alert(1))', '<span class="file" title="javascript:alert(1)">x</span>'],
    ['![chart](out/a.png)', '<span class="file" title="out/a.png">chart</span>'],
    ['![a](https://a.test/a.png)', '<a href="https://a.test/a.png">a</a>'],
    ['**注意：**这里', '<strong>注意：</strong>这里'],
    ['See https://a.test/b?c=1.', 'See <a href="https://a.test/b?c=1">https://a.test/b?c=1</a>.'],
    ['见https://a.test/b。然后', '见<a href="https://a.test/b">https://a.test/b</a>。然后'],
    ['on www.a.com/b', 'on <a href="http://www.a.com/b">www.a.com/b</a>'],
    ['`https://a.test`', '<code><a href="https://a.test">https://a.test</a></code>'],
    ['README.md and //a.com', 'README.md and //a.com'],
    ['$5 or $10, and $HOME or $PATH', '$5 or $10, and $HOME or $PATH'],
    ['`$a$`', '<code>$a$</code>'],
    ['$\\nosuch{<b>}$', '<code>\\nosuch{&#60;b&#62;}</code>'],
    ['$\\def\\a#1{\\a{#1#1}}\\a x$', '<code>\\def\\a#1{\\a{#1#1}}\\a x</code>'],
    ['\\[1\\] is **cited**', '[1] is <strong>cited</strong>'],
  ])('%s', ([text, html]) => expect(rendered(text)).toBe(`<p>${html}</p>\n`))

  test.for([
    ['so $x^2$.', false],
    ['即\\( x^2 \\)。', false],
    ['so $$x^2$$ here', false],
    ['$$x^2$$', true],
    ['so\n\\[\nx^2\n=\n- y\n\\]\nand', true],
    ['- so\n  $$\n  x^2\n  $$', true],
    ['```math\nx^2\n```', true],
  ])('%j is a formula', ([text, isBlock]) => {
    expect(rendered(text)).toMatch(/<math.*<msup><mi>x<\/mi><mn[^>]*>2</)
    expect(rendered(text).includes('display="block"')).toBe(isBlock)
  })

  test('a formula takes no id, and one that is never closed swallows nothing', () => {
    expect(rendered('$$\\begin{align}a\\label{data}\\end{align}$$')).toMatch(/^(?!.* id=).*<mtable/s)
    expect(rendered('$$\n\n# Next')).toContain('<h1>Next</h1>')
  })

  test('a task list has boxes', () => {
    expect(all(rendered('- [x] a\n- [ ] b\n- c [ ] d'), /<li[^>]*>(.*)<\/li>/g)).toEqual([
      '<input type="checkbox" disabled checked>a',
      '<input type="checkbox" disabled>b',
      'c [ ] d',
    ])
  })

  test.for([
    ['| `a | b` | c |', ['a | b', 'c']],
    ['| `a \\| b` | `c || d` |', ['a | b', 'c || d']],
    ['$|x|$ | c', ['|x|', 'c']],
    ['| ` | ` |', ['`', '`']],
    ['| a | b | c |', ['a', 'b | c']],
  ])('the row %s loses nothing', ([row, cells]) => {
    for (const quote of ['', '> ']) {
      const table = ['|h|h|', '|-|-|', row].map((line) => quote + line).join('\n')
      expect(all(rendered(table), /<td>(.*)<\/td>/g).map(textOf)).toEqual(cells)
    }
  })

  test('code has colour, unless its language is unknown or it would take long', () => {
    expect(rendered('```py\nimport os\n```')).toContain('<span class="hljs-keyword">import</span>')
    expect(rendered('```constructor\n<b>\n```')).toBe('<pre><code>&#60;b&#62;\n</code></pre>\n')
    const highlighter = new Highlighter()
    const hasColour = (code) => highlighter.of(code, 'js').text !== code
    expect(hasColour(`let ${'a'.repeat(2000)}`)).toBe(false)
    const blocks = Array.from({ length: 22 }, () => hasColour(`// ${'a'.repeat(996)}\n`.repeat(50)))
    expect(blocks.indexOf(false)).toBe(20)
  })
})

describe('tools', () => {
  test.for([
    ['edit', { file_path: 'a.js', old_string: 'a\n<b>\nc', new_string: 'a\nB\nC\nc' }],
    [
      'str_replace_editor',
      { command: 'str_replace', path: 'a.js', old_str: 'a\n<b>\nc', new_str: 'a\nB\nC\nc' },
    ],
  ])('%s has a diff', async ([name, input]) => {
    const page = await pageWith({ name, input })
    expect(all(page, /"diff">(.*?)<\/pre>/gs)).toEqual([
      '<span>a\n</span><del>&#60;b&#62;\n</del><ins>B\n</ins><ins>C\n</ins><span>c\n</span>',
    ])
    expect(textOf(page)).toMatch(/Calls \w+ \+2 −1/)
    expect(page).toContain('data-gist="a.js"')
  })

  test('a file that is written or read has colour, and keeps its text', async () => {
    const output =
      '<path>/a.py</path>\n<type>file</type>\n<content>\n9: pass\n10: \n\n(End of file)\n</content>'
    const page = await pageWith(
      { name: 'write', input: { file_path: 'a.rs', content: 'fn a() {}' } },
      { name: 'read', output },
    )
    expect(all(page, /"hljs-keyword">(\w+)/g)).toEqual(['fn', 'pass'])
    expect(textOf(page).replaceAll('&#60;', '<').replaceAll('&#62;', '>')).toContain(output)
  })

  test.for([
    [{ output: 'no\n[exit code: 2]' }, ['failed: exit code 2']],
    [{ output: 'no\n[timed out after 5ms]\n[killed by signal: SIGTERM]' }, ['failed: SIGTERM']],
    [{ name: 'pwsh', input: {}, output: '[Command finished with exit code 1]' }, ['failed: exit code 1']],
    [{ name: 'read', isError: true }, ['failed']],
    [{ output: 'yes\n[Command finished with exit code 0]' }, []],
    [{ output: '[exit code: 2]\nis what it prints' }, []],
    [{ name: 'grep', input: {}, output: 'a\n[exit code: 2]' }, []],
  ])('the mark of %j', async ([tool, marks]) => {
    expect(all(await pageWith(tool), /<b class="error">(.*?)</g)).toEqual(marks)
  })

  test("a terminal's codes become colour, or go", async () => {
    const page = await pageWith({
      output: '\x1b[2K\x1b[1;31m<no>\x1b[0m \x1b]0;title\x07\x1b[38;2;1;2;3mrgb\x1b[m\x1b',
    })
    expect(page).toContain(
      '<span class="fg bold" style="--fg:rgb(187, 0, 0)">&#60;no&#62;</span> <span class="fg" style="--fg:rgb(1, 2, 3)">rgb</span>␛',
    )
    expect(page).toContain('data-gist="&#60;no&#62; rgb')
  })

  test('each result names its call, also where ids repeat and after DSH shortened it', async () => {
    const run = (command) => ({ input: { command } })
    const { header, events } = story()
      .turn('a', { tools: [[run('one'), run('two')]] })
      .turn('b', { tools: [run('three')], prune: true })
    const repeating = JSON.parse(JSON.stringify(events).replace(/call_\d+_/g, 'call_'))
    const page = await pageOf(scratchHome().store({ header, events: repeating }))
    const names = ['bash one', 'bash two', 'bash three']
    expect(all(page, /Go to the call">(.*?)<\/a>/g).map(textOf)).toEqual([...names, ...names])
  })
})

test.for(['html', 'md', 'json'])(
  '%s masks a key across colour codes and escapes, and in an edit',
  async (format) => {
    const [a, b, c, d, e] = ['a', 'b', 'c', 'd', 'e'].map((seed) => madeUp(36, seed))
    const pem = privateKey('f')
    const session = story().turn('go', {
      tools: [
        {
          output: `\x1b[01;31m\x1b[Kghp_\x1b[m\x1b[K${a} ghp_${b.slice(0, 9)}\x1b[1m${b.slice(9)}\x1b[0m end`,
        },
        {
          name: 'edit',
          input: { file_path: '.env', old_string: `A=1\nghp_${c}`, new_string: `A=2\n${pem}` },
        },
        { output: `password=\x1b[32m${d}\x1b[0m` },
      ],
      reply: `ghp\\_${e}`,
    })
    const { text, masked } = await exportLog(scratchHome().store(session), { format })
    const whole = [...text].join('')
    expect([a, b, c, d, e, pem.split('\n')[2]].filter((key) => whole.includes(key.slice(12, 24)))).toEqual([])
    expect(masked).toHaveLength(6)
  },
)

describe('images', () => {
  function setUp() {
    const session = story().turn('kept', { images: 2, tools: [{ images: 1 }] })
    session
      .drop('kept', { attachment: 1 })
      .drop(session.events.find(({ type }) => type === 'tool/result').seq)
    session.turn('dropped', { images: 1 }).turn('end').drop('dropped')
    const log = withImages(session.turn('recalled', { images: 1 }).recall('recalled'))
    const shownIn = (page) => log.images.map(({ bytes }) => page.split(bytes.toString('base64')).length - 1)
    return { ...scratchHome(), log, shownIn }
  }

  test.for(['home', 'zip'])('come from the %s, and none that was taken out unless asked', async (where) => {
    const { store, write, log, shownIn } = setUp()
    const media = Object.fromEntries(log.images.map(({ id, bytes }) => [`media/${id}.png`, bytes]))
    if (where === 'home') for (const { path, bytes } of log.images) write(path, bytes)
    const file =
      where === 'home'
        ? store(log)
        : write('export.zip', zipSync({ 'session.jsonl': Buffer.from(plainText(log)), ...media }))
    expect(shownIn(await pageOf(file))).toEqual([1, 0, 0, 0, 0])
    expect(shownIn(await pageOf(file, { includeRecalled: true }))).toEqual([1, 1, 1, 1, 1])
  })

  test('one that is missing or damaged is named', async () => {
    const { store, write, log } = setUp()
    write(log.images[0].path, 'something else')
    const page = await pageOf(store(log), { includeRecalled: true })
    expect(page.match(/image: image\/png \(missing or damaged\)/g)).toHaveLength(5)
    expect(page).not.toContain('<img')
  })
})
