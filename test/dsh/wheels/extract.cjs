// A wheel holds DSH as one executable, which as packed cannot create a session or upgrade a log. Loaded into that
// executable, this writes out the packages inside it, to the current folder. On a plain Node they work.
const fs = require('node:fs')
const path = require('node:path')

const MOUNTS = [
  '/snapshot/node',
  '/snapshot/deepseek-harness/python/sdk-runtime/src/deepseek_harness_runtime/runtime/node',
]

// The mount appears only after preloads have run, and it serves the plainest calls only: `fs.cpSync` does not see it.
process.once('exit', () => {
  const mount = MOUNTS.find((path) => fs.existsSync(path))
  const pending = ['node_modules']
  for (const name of pending) {
    const source = path.join(mount, name)
    if (fs.statSync(source).isDirectory()) {
      fs.mkdirSync(name)
      pending.push(...fs.readdirSync(source).map((child) => path.join(name, child)))
    } else fs.writeFileSync(name, fs.readFileSync(source), { mode: 0o755 })
  }
})
