import { type Command, Option } from 'commander'
import { jsonPieces } from '../../offline/read/json-pieces.ts'
import type { Reading } from '../../offline/read/reading.ts'
import type { RequestFormat } from '../../offline/request/request.ts'
import { writeNew } from '../new-file.ts'
import { type CommonOptions, type Shell, UsageError, parseSeq } from '../shell.ts'

interface Options extends CommonOptions {
  readonly at?: number
  readonly brief?: true
  readonly format?: RequestFormat
  readonly out?: string
}

const FORMATS: readonly RequestFormat[] = ['anthropic', 'openai']

export function addReplay(program: Command, shell: Shell): void {
  shell
    .command(program, 'replay <log>', 'show what the model sees', [
      'replay 3b66 --brief',
      'replay 3b66 --at 120 --format anthropic --out request.json',
      'replay export.zip --json',
    ])
    .option('--at <seq>', 'go back to just after this event', parseSeq)
    .option('--brief', 'print a line for each message')
    .addOption(
      new Option('--format <format>', 'print the body of the request, with nothing masked')
        .choices(FORMATS)
        .conflicts('brief'),
    )
    .option('--json', 'print the messages as DSH derives them, with nothing masked')
    .option('--out <file>', 'with --format or --json, write to this new file')
    .action((name: string, { format, ...options }: Options) => {
      if (options.out !== undefined && !format && !options.json)
        throw new UsageError('--out needs --format or --json')
      return format ? printRequest(shell, name, format, options) : printMessages(shell, name, options)
    })
}

async function printMessages(shell: Shell, name: string, options: Options): Promise<void> {
  const { replayLog } = await import('../../offline/read/replay.ts')
  const replay = await replayLog(name, options)
  await report(shell, replay, options)
  const { format, events, nodes, messages, recalls } = replay
  if (options.json)
    return giveJson(shell, { format, events, nodes: nodes.map(({ seq }) => seq), messages, recalls }, options)
  const { printReplay } = await import('../transcript.ts')
  await printReplay(shell.out, replay, options)
}

async function printRequest(
  shell: Shell,
  name: string,
  format: RequestFormat,
  options: Options,
): Promise<void> {
  const { replayRequest } = await import('../../offline/request/request.ts')
  const request = await replayRequest(name, { ...options, format })
  await report(shell, request, options)
  if (!request.body) return shell.fail('this session never called a model, so there is no request')
  for (const caveat of request.caveats) await shell.warn(caveat)
  await giveJson(shell, request.body, options)
}

function giveJson(shell: Shell, value: Parameters<typeof jsonPieces>[0], { out }: Options): Promise<void> {
  return out === undefined ? shell.out.streamExact(jsonPieces(value)) : writeNew(out, jsonPieces(value))
}

async function report(
  shell: Shell,
  read: Reading & { readonly events: number },
  { at }: Options,
): Promise<void> {
  await shell.report(read)
  if (at !== undefined && at >= read.events)
    throw new UsageError(`there is no seq ${at}: the log has ${read.events} events, counted from 0`)
}
