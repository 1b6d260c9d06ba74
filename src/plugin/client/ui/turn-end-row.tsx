/** The last row of a turn, whether it was answered, failed or was stopped. */
import type { FunctionComponent, ReactNode } from 'react'
import { Guard } from '../dsh/guard.tsx'
import { RegenerateIcon } from '../dsh/icons.ts'
import { turnEndWithButtons, useAnsweredMessage } from '../dsh/rows.tsx'
import type { RowProps } from '../dsh/types.ts'
import { Action, UnlessSubagent } from './action.tsx'
import type { RowKit } from './row-kit.ts'

export type TurnEndProps = RowProps<{ readonly turn: number }>

export function turnEndRow(
  kit: RowKit,
  shipped: FunctionComponent<TurnEndProps>,
): FunctionComponent<TurnEndProps> {
  const TurnEnd = turnEndWithButtons(shipped)
  return function TurnEndRow(props): ReactNode {
    const button = (
      <Guard seam="turnEndRows">
        <UnlessSubagent {...props}>
          <RegenerateButton kit={kit} row={props} />
        </UnlessSubagent>
      </Guard>
    )
    return <TurnEnd {...props} buttons={button} />
  }
}

function RegenerateButton({ kit: { t, flow, views }, row }: { kit: RowKit; row: TurnEndProps }): ReactNode {
  const messageId = useAnsweredMessage(row, views.of(row.sessionId).continuingTurns)
  if (messageId === undefined) return null
  return (
    <Action
      label={t('button.regenerate')}
      onPress={() => void flow.regenerate({ sessionId: row.sessionId, messageId })}
    >
      <RegenerateIcon />
    </Action>
  )
}
