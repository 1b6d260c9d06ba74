/** The last row of a turn, whether it was answered, failed or was stopped. */
import type { FunctionComponent, ReactNode } from 'react'
import { RegenerateIcon } from '../dsh/icons.ts'
import { turnEndWithButtons, useAnsweredMessage } from '../dsh/rows.tsx'
import type { RowProps } from '../dsh/types.ts'
import type { Kit } from '../state/kit.ts'
import { Action, Contained, UnlessSubagent } from './action.tsx'

export type TurnEndProps = RowProps<{ readonly turn: number }>

export function turnEndRow(
  kit: Kit,
  shipped: FunctionComponent<TurnEndProps>,
): FunctionComponent<TurnEndProps> {
  const TurnEnd = turnEndWithButtons(shipped)
  return function TurnEndRow(props): ReactNode {
    const button = (
      <Contained kit={kit}>
        <UnlessSubagent {...props}>
          <RegenerateButton kit={kit} row={props} />
        </UnlessSubagent>
      </Contained>
    )
    return <TurnEnd {...props} buttons={button} />
  }
}

function RegenerateButton({ kit: { t, flow }, row }: { kit: Kit; row: TurnEndProps }): ReactNode {
  const messageId = useAnsweredMessage(row)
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
