/** A steering message that the model has not read yet can be taken back while the turn goes on. */
import type { Message } from '../../../log/content.ts'
import { decorate } from '../dsh/decorate.ts'
import { removeSteering, withSteeringButtons } from '../dsh/steering.tsx'
import type { Context, SessionProps } from '../dsh/types.ts'
import type { Kit } from '../state/kit.ts'
import { Action, UnlessSubagent } from './action.tsx'
import { RecallIcon } from './icons.tsx'

export function joinSteering(ctx: Context, { t, drafts, warnings }: Kit): void {
  const takingBack = new Set<string>()
  const takeBack = async (sessionId: string, { id, content }: Message): Promise<void> => {
    if (takingBack.has(id)) return
    takingBack.add(id)
    const outcome = await removeSteering(ctx, sessionId, id)
    if (outcome !== 'removed') takingBack.delete(id)
    if (outcome === 'read') return warnings.addOnce(sessionId, 'warning.steeringRead')
    // If only the reply was lost, the composer has the last copy of the text.
    drafts.restore(sessionId, [{ content }], outcome === 'unknown' ? 'warning.steeringUnknown' : undefined)
  }
  decorate<SessionProps>(ctx, 'steeringRows', (shipped) =>
    withSteeringButtons(shipped, (message, props) => (
      <UnlessSubagent {...props}>
        <Action label={t('button.takeBack')} onPress={() => void takeBack(props.sessionId, message)}>
          <RecallIcon />
        </Action>
      </UnlessSubagent>
    )),
  )
}
