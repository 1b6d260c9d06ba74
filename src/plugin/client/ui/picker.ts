/** `/recall`: DSH's own searchable list, filled with the conversation's prompts. */
import { ROUTES, type ListedPrompt } from '../../protocol.ts'
import { offerCommand, type Choice, type Command } from '../dsh/commands.ts'
import type { Context } from '../dsh/types.ts'
import { explain } from '../locale/words.ts'
import { post } from '../state/api.ts'
import type { Kit } from '../state/kit.ts'
import { plainTextOf } from './content.tsx'
import { RecallIcon } from './icons.tsx'

/** DSH lays out and searches each label whole, and a prompt can be a pasted file. */
const LABEL_LENGTH = 1000

export function offerPicker(ctx: Context, kit: Kit): void {
  offerCommand(ctx, picker(ctx, kit), () => kit.t('command.description'))
}

function picker(ctx: Context, kit: Kit): Command {
  const { t, flow } = kit
  return {
    name: 'recall',
    label: () => t('confirm.recall'),
    icon: RecallIcon,
    available: ({ sessionId }) => !ctx.sessions.binding(sessionId)?.session.getSnapshot().subagent,
    ui: {
      kind: 'popupSelect',
      searchLabels: () => ({
        placeholder: t('command.search'),
        empty: t('command.empty'),
        noResults: t('command.noResults'),
      }),
      // From the host, because the page holds only the end of a long conversation.
      async options({ sessionId }): Promise<Choice[]> {
        const answer = await post<readonly ListedPrompt[]>(ROUTES.prompts, { sessionId })
        if (!answer.ok) throw new Error(t(...explain(answer.error)))
        return answer.value.map(({ id, content }) => ({
          id,
          label: plainTextOf(kit, content).replace(/\s+/gu, ' ').slice(0, LABEL_LENGTH),
        }))
      },
      onSelect({ id }, { sessionId }) {
        // After this returns, DSH closes the list and moves the focus to the composer. The dialog comes last.
        setTimeout(() => void flow.recall({ sessionId, messageId: id }))
      },
    },
  }
}
