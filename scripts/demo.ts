/** Starts real DSH with the plugin, a scripted model and a conversation to recall. It needs no API key. */
import { stageStory } from '../test/support/browser/story.ts'
import { Dsh } from '../test/support/dsh/dsh.ts'
import { prepare } from '../test/support/dsh/install.ts'

const stopped = Promise.withResolvers<void>()
let isStopping = false
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    isStopping = true
    stopped.resolve()
  })
}

let dsh: Dsh | undefined
try {
  console.log('Building the plugin and installing DSH…')
  dsh = new Dsh({ template: (await prepare()).template })
  await dsh.start()
  const { title } = await stageStory(dsh, { hasDrop: true })
  console.log(`
  ${dsh.printedUrl}

Open "${title}" in the sidebar. Point at one of your messages for the buttons that recall it and edit it.
The last one has been edited: its arrows move between the two attempts.
Type /attempts for the whole tree, with what each attempt did to files.
One turn is dropped, and can be put back. Type /context to find the output that fills the context, and drop it.
Then send anything: the scripted model answers with the messages that it still knows.
Ctrl+C stops DSH and removes its scratch home.`)
  await stopped.promise
} catch (error) {
  // Ctrl+C reaches the child processes too, and fails whatever was waiting for one.
  if (!isStopping) throw error
} finally {
  await dsh?.dispose()
}
