import { posix, win32 } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { distinctPaths, isInside, pathIn, pathKey } from '../../../src/log/paths.ts'
import { runs } from '../../support/property.ts'

test.for([
  ['C:\\src\\app', 'sub\\w.txt', 'sub/w.txt'],
  ['C:\\src\\app', 'c:/SRC/App/sub/W.txt', 'sub/W.txt'],
  ['C:\\src\\app\\', '.\\sub\\..\\w.txt', 'w.txt'],
  ['C:\\src\\app', '\\\\?\\C:\\src\\app\\w.txt', 'w.txt'],
  ['C:\\src\\app', '/src/app/w.txt', 'w.txt'],
  ['C:\\src\\app', 'C:\\src\\app', '.'],
  ['C:\\src\\app', 'c:\\src\\app2\\w.txt', 'C:/src/app2/w.txt'],
  ['C:\\src\\app', 'D:\\src\\app\\w.txt', 'D:/src/app/w.txt'],
  ['C:\\src\\app', '..\\..\\..\\w.txt', 'C:/w.txt'],
  ['C:\\', 'C:\\w.txt', 'w.txt'],
  ['D:\\项目\\网站', 'd:/项目/网站/文档\\说明.md', '文档/说明.md'],
  ['\\\\nas\\share', '\\\\?\\UNC\\NAS\\share\\a\\w.txt', 'a/w.txt'],
  ['\\\\nas\\share\\app', '..\\..\\w.txt', '//nas/share/w.txt'],
  ['/src/app', '/src/app/sub//w.txt', 'sub/w.txt'],
  ['/src/app', 'sub\\w.txt', 'sub\\w.txt'],
  ['/src/app', '/src/App/w.txt', '/src/App/w.txt'],
  ['/src/app', '../other/w.txt', '/src/other/w.txt'],
  ['/', '/w.txt', 'w.txt'],
  [undefined, './a/../../w.txt', '../w.txt'],
  [undefined, 'c:\\a\\w.txt', 'C:/a/w.txt'],
])('in %s, %s is %s', ([folder, path, spelled]) => {
  expect(pathIn(folder, path)).toBe(spelled)
})

test('a relative path starts at the working directory, where that is not the folder of the session', () => {
  expect(pathIn('C:\\app', 'w.txt', 'c:\\app\\sub')).toBe('sub/w.txt')
  expect(pathIn('/app', 'w.txt', '/elsewhere')).toBe('/elsewhere/w.txt')
})

test('a file is listed once, and letter case tells files apart only outside Windows', () => {
  expect(distinctPaths('C:\\a', ['sub\\w.txt', 'sub/w.txt', 'c:/A/SUB/W.TXT', 'x'])).toEqual([
    'sub/w.txt',
    'x',
  ])
  expect(distinctPaths('/a', ['w.txt', '/a/w.txt', 'W.txt'])).toEqual(['w.txt', 'W.txt'])
})

test.for([
  {
    system: 'Windows',
    node: win32,
    folder: 'C:\\a\\B',
    roots: ['', 'C:\\', 'c:/', 'D:\\', '\\\\nas\\share\\'],
    slashes: ['/', '\\'],
  },
  { system: 'POSIX', node: posix, folder: '/a/B', roots: ['', '/'], slashes: ['/'] },
])("on $system, Node's own paths agree", async ({ node, folder, roots, slashes }) => {
  const step = fc.tuple(fc.constantFrom('a', 'b', 'B', '文', '.', '..'), fc.constantFrom(...slashes))
  const paths = fc
    .tuple(fc.constantFrom(...roots), fc.array(step, { maxLength: 5 }))
    .map(([root, steps]) => root + steps.flat().join(''))
  const between = (from, to) => node.relative(node.resolve(folder, from), node.resolve(folder, to))
  await fc.assert(
    fc.property(paths, paths, (one, other) => {
      expect(between(pathIn(folder, one), one)).toBe('')
      expect(pathKey(folder, one) === pathKey(folder, other)).toBe(between(one, other) === '')
      const way = between('.', one)
      expect(isInside(folder, one)).toBe(!way.startsWith('..') && !node.isAbsolute(way))
    }),
    runs(500),
  )
})
