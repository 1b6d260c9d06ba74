import { expect, test } from 'vitest'
import manifest from '../../../package.json' with { type: 'json' }
import { run } from '../../support/programs.ts'

function versionOn(node) {
  const pretend = `data:text/javascript,Object.defineProperty(process.versions, 'node', { value: '${node}' })`
  return run(process.execPath, ['--import', pretend, 'src/cli/main.ts', '--version'])
}

test.for(['20.20.2', '22.9.0'])('on Node %s, the command says which Node it needs', async (node) => {
  await expect(versionOn(node)).rejects.toThrow(`needs Node 22.19 or later, and this is ${node}`)
})

test("the command runs on the package's oldest Node", async () => {
  expect(await versionOn(`${manifest.engines.node.slice(2)}.0`)).toBe(`${manifest.version}\n`)
})
