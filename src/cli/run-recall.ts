/** `recall`, `undo`, `drop` and `put-back` are one operation, with several ways to say what it should reach. */
import type { Command } from 'commander'
import { isText } from '../log/json.ts'
import { textOf } from '../log/messages.ts'
import type { StoredRecall, StoredRequest } from '../offline/mend/recall.ts'
import { count } from '../offline/words.ts'
import type { Refusal } from '../recall/plan/request.ts'
import type { Output } from './output.ts'
import type { Shell } from './shell.ts'
import { oneLine, safe } from './text.ts'
import { type WriteFlags, addWriteFlags, writeOptions } from './write-options.ts'

export interface RecallFlags extends WriteFlags {
  readonly discardQueued?: true
}

const HINTS: Record<string, string> = {
  queued: 'Pass --discard-queued to drop the queue.',
  running: 'If DSH crashed in it, open the session in DSH once, which closes the turn.',
  compacting: 'If DSH crashed in it, open the session in DSH once, which ends it.',
}

export function addRecallFlags(command: Command): Command {
  return addWriteFlags(command)
    .option('--discard-queued', 'also drop the messages that wait in the queue')
    .option('--json', 'print {boundary, seq, saved}, or the refusal')
}

export async function runRecall(
  shell: Shell,
  name: string,
  request: StoredRequest,
  flags: RecallFlags,
): Promise<void> {
  const { recallInLog } = await import('../offline/mend/recall.ts')
  const outcome = await recallInLog(name, request, { ...flags, ...writeOptions(shell, flags) })
  if (!outcome.ok) {
    await shell.fail(explain(outcome.error))
    return flags.json && shell.out.printJson({ error: outcome.error })
  }
  const { boundary, seq, saved, backup } = outcome.value
  await shell.report(outcome.value)
  if (backup) await shell.warn(`the torn tail was cut off; the log as it was is in ${backup}`)
  await (flags.json
    ? shell.out.printJson({ boundary, seq, saved })
    : shell.out.print(describe(outcome.value, request, shell.out)))
}

function explain({ message, details }: Refusal): string {
  return `${message} ${(details && 'reason' in details && HINTS[details.reason]) || ''}`
}

function describe(
  { boundary, seq, saved, preview, discarded }: StoredRecall,
  request: StoredRequest,
  out: Output,
): string[] {
  const { action, removedTurns, restoredTurns, prompt, stays } = preview
  const headline = {
    recall: `${saved ? 'Recalled' : 'Would recall'} the message at seq ${boundary} and all that followed.`,
    undo: `${saved ? 'Undid' : 'Would undo'} the tombstone at seq ${boundary}.`,
    switch: `${saved ? 'Went' : 'Would go'} back to the attempt that was set aside at seq ${boundary}.`,
    drop: `${saved ? 'Dropped' : 'Would drop'} ${partsOf(request, boundary, preview)}.`,
    'put-back': `${saved ? 'Put' : 'Would put'} back ${partsOf(request, boundary, preview)}.`,
  }[action]
  const facts: [label: string, values: readonly string[]][] = [
    ['Removes', removedTurns > 0 ? [count(removedTurns, 'turn')] : []],
    ['Restores', restoredTurns > 0 ? [count(restoredTurns, 'turn')] : []],
    ['Discards', discarded],
    ['Files stay', stays.files],
    ['Commands ran', stays.commands],
    ['Other tools', stays.tools],
    ['Still on', stillOn(stays)],
  ]
  const quoted = action !== 'undo' && prompt ? safe(textOf(prompt)).split('\n') : []
  return [
    out.paint('bold', headline),
    ...quoted.map((line) => `  ${out.paint('dim', '│')} ${line}`),
    ...facts.flatMap(([label, values]) =>
      values.map((value, index) => `  ${(index === 0 ? label : '').padEnd(14)}${oneLine(value)}`),
    ),
    saved
      ? `The ${action === 'drop' || action === 'put-back' ? 'note of it' : 'tombstone'} is at seq ${seq}. No record was deleted.`
      : 'Nothing was changed. Add --write to do it.',
  ]
}

function partsOf(request: StoredRequest, seq: number, { prompt }: StoredRecall['preview']): string {
  const targets = 'drop' in request ? request.drop : 'putBack' in request ? request.putBack : []
  if (targets?.length !== 1) return count(targets?.length ?? 0, 'part')
  const attachment = targets[0]?.attachment
  if (attachment !== undefined) return `attachment ${attachment} of the message at seq ${seq}`
  return prompt ? `the turn that begins at seq ${seq}` : `the tool's output at seq ${seq}`
}

function stillOn({ planMode, goal, accessMode, model }: StoredRecall['preview']['stays']): string[] {
  const settings = [
    planMode && 'plan mode',
    goal && `the goal: ${goal}`,
    accessMode && `the access mode ${accessMode}`,
    model && `the model ${model}`,
  ]
  return settings.filter(isText)
}
