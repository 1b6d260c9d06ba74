/** One call of a tool in a transcript. It opens to what the model asked for, and what came back. */
import { useMemo, type ReactNode } from 'react'
import type { BlockOf } from '../../../log/content.ts'
import { isText } from '../../../log/json.ts'
import { parseInput } from '../../../recall/plan/side-effects.ts'
import type { ReadResult } from '../../protocol.ts'
import type { Kit } from '../state/kit.ts'
import { Diff } from './changes/diff.tsx'
import { Disclosure } from './disclosure.tsx'
import { callSummaryOf } from './facts.ts'

interface Props {
  readonly kit: Kit
  readonly call: BlockOf<'tool-call'>
  readonly result: ReadResult | undefined
}

export function ToolCall(props: Props): ReactNode {
  const { kit, call, result } = props
  const summary = (
    <>
      <span>{kit.text.plain(callSummaryOf(call))}</span>
      {result?.isError && <em className="dsh-recall-failed">{kit.t('ending.failed')}</em>}
    </>
  )
  return (
    <Disclosure summary={summary}>
      <Input {...props} />
      <pre className="dsh-recall-output" data-error={result?.isError || undefined} tabIndex={0}>
        {kit.text.masked(result?.text ?? '') || kit.t('transcript.noOutput')}
      </pre>
    </Disclosure>
  )
}

function Input({ kit, call }: Props): ReactNode {
  const input = useMemo(() => parseInput(call.arguments), [call])
  const { file_path: path, old_string: oldText, new_string: newText = input.content } = input
  const hunks = useMemo(
    () =>
      typeof newText === 'string' ? [{ oldText: isText(oldText) ? oldText : null, newText }] : undefined,
    [oldText, newText],
  )
  if (isText(path) && hunks) return <Diff kit={kit} path={kit.text.masked(path)} hunks={hunks} />
  const lines = Object.entries(input).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  )
  return (
    <pre className="dsh-recall-output" tabIndex={0}>
      {kit.text.masked(lines.join('\n') || call.arguments)}
    </pre>
  )
}
