/** The conversation of the demo and of the pictures in the docs. */
import { glob, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Conversation } from '../dsh/conversation.ts'
import type { Dsh } from '../dsh/dsh.ts'
import { call, echo } from '../dsh/mock-model.ts'
import type { ModelRequest } from '../dsh/model-request.ts'

const TITLE = 'A greeting script'

const write = (file_path: string, content: string) => call('write', { file_path, content })

const TURNS = [
  [
    'Write a shell script that greets the user.',
    write('greet.sh', '#!/bin/sh\n# Greets someone by name.\nname=${1:-world}\necho "Hello, $name!"\n'),
    'I wrote `greet.sh`. It takes a name, and greets the world without one.',
  ],
  [
    'Rewrite it in Perl, with a config file.',
    call('edit', {
      file_path: 'greet.sh',
      old_string: 'name=${1:-world}\necho "Hello, $name!"',
      new_string: 'exec perl greet.pl "$@"',
    }),
    write('greet.pl', 'print "Hello, ", shift // "world", "!\\n";\n'),
    write('greet.conf', 'greeting = Hello\n'),
    call('bash', { command: 'chmod +x greet.pl', description: 'Make the script executable' }),
    'The script is now in Perl, and its settings have a file of their own.',
  ],
  ['Does it need any modules?', 'No, it runs on a plain Perl 5.'],
] as const

/** The last message is edited to this, and then its first attempt is brought back. */
const EDIT = ['Does it run on Windows?', 'Yes, with Strawberry Perl.'] as const

/** This follows the edited message. It fails, and is regenerated: two attempts inside one that is set aside. */
const INNER = [
  'Add a launcher for cmd.',
  { status: 400, text: 'The model is not available.' },
  write('greet.bat', '@perl greet.pl %*\r\n'),
  'Run `greet.bat` with a name.',
] as const

export async function stageStory(dsh: Dsh, { hasDrop = false } = {}) {
  // DSH lets no session overwrite a file that it has not read.
  for await (const file of glob(join(dsh.project, 'greet.*'))) await rm(file)
  dsh.model.otherwise = improvise
  for (const [prompt, ...steps] of [...TURNS, EDIT, INNER]) dsh.model.on(prompt, ...steps)
  const chat = await dsh.conversation(...TURNS.slice(0, -1).map(([prompt]) => prompt))
  if (hasDrop) await stageDrop(chat)
  const [lastPrompt] = TURNS.at(-1)
  await chat.say(lastPrompt)
  const edited = await chat.resend(lastPrompt, EDIT[0])
  await chat.say(INNER[0])
  for (const { error } of [edited, await chat.resend(INNER[0]), await chat.switchTo(lastPrompt)]) {
    if (error) throw new Error(`Could not stage the story: ${error.message}`)
  }
  await chat.call('rename', { title: TITLE })
  return { chat, title: TITLE }
}

/** A turn that leads nowhere and is dropped, and an output that fills most of the context. */
async function stageDrop(chat: Conversation) {
  const [aside, check] = ['Would Rust be faster?', 'Try it with a lot of names.']
  const command = 'seq 1500 | sed "s/.*/Hello, guest &!/"'
  chat.dsh.model.on(aside, 'Not so that you would notice.')
  chat.dsh.model.on(
    check,
    call('bash', { command, description: 'Greet 1,500 guests' }),
    'All 1,500 were greeted.',
  )
  await chat.say(aside)
  await chat.say(check)
  const { error } = await chat.post('/recall/drop', { messageId: (await chat.message(aside)).data.id })
  if (error) throw new Error(`Could not stage the drop: ${error.message}`)
}

/** Shows what a recall does to the model's history. */
function improvise(request: ModelRequest) {
  if (request.kind !== 'chat') return echo(request)
  const list = request.prompts.map((prompt, index) => `${index + 1}. ${prompt.replaceAll('\n', ' ')}`)
  return `I am a scripted model. These are the messages that I have from you:\n\n${list.join('\n')}`
}
