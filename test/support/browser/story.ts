/** The conversation of the demo and of the pictures in the docs. */
import { glob, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Dsh } from '../dsh/dsh.ts'
import { call, echo } from '../dsh/mock-model.ts'
import type { ModelRequest } from '../dsh/model-request.ts'

const TITLE = 'A greeting script'

const write = (file_path: string, content: string) => call('write', { file_path, content })

const TURNS = [
  [
    'Write a shell script that greets the user.',
    write('greet.sh', 'echo "Hello, ${1:-world}!"\n'),
    'I wrote `greet.sh`. It takes a name, and greets the world without one.',
  ],
  [
    'Rewrite it in Perl, with a config file.',
    write('greet.pl', 'print "Hello, ", shift // "world", "!\\n";\n'),
    write('greet.conf', 'greeting = Hello\n'),
    call('bash', { command: 'chmod +x greet.pl', description: 'Make the script executable' }),
    'The script is now in Perl, and its settings have a file of their own.',
  ],
  ['Does it need any modules?', 'No, it runs on a plain Perl 5.'],
] as const

/** The last message is edited to this, and then its first attempt is brought back. */
const EDIT = ['Does it run on Windows?', 'Yes, with Strawberry Perl.'] as const

export async function stageStory(dsh: Dsh) {
  // DSH lets no session overwrite a file that it has not read.
  for await (const file of glob(join(dsh.project, 'greet.*'))) await rm(file)
  dsh.model.otherwise = improvise
  for (const [prompt, ...steps] of [...TURNS, EDIT]) dsh.model.on(prompt, ...steps)
  const chat = await dsh.conversation(...TURNS.map(([prompt]) => prompt))
  const [lastPrompt] = TURNS.at(-1)
  for (const { error } of [await chat.resend(lastPrompt, EDIT[0]), await chat.switchTo(lastPrompt)]) {
    if (error) throw new Error(`Could not stage the story: ${error.message}`)
  }
  await chat.call('rename', { title: TITLE })
  return { chat, title: TITLE }
}

/** Shows what a recall does to the model's history. */
function improvise(request: ModelRequest) {
  if (request.kind !== 'chat') return echo(request)
  const list = request.prompts.map((prompt, index) => `${index + 1}. ${prompt.replaceAll('\n', ' ')}`)
  return `I am a scripted model. These are the messages that I have from you:\n\n${list.join('\n')}`
}
