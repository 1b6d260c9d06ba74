/** `/recall`: DSH's own searchable list, filled with the conversation's prompts. */
import { fetchPrompts } from '../state/api.ts'
import { asPlainText } from './content.ts'
import type { Context } from '../dsh/types.ts'
import type { Kit } from '../state/kit.ts'
import { registerCommand, type Choice, type Command } from '../dsh/commands.ts'
import { explain } from '../locale/words.ts'

/** DSH lays out and searches each label whole, and a prompt can be a pasted file. */
const LABEL_LENGTH = 1000

export function offerPicker(root: Context, kit: Kit): void {
  root.inject(['commandUi'], (ctx) =>
    ctx.effect(() => {
      try {
        return registerCommand(ctx, picker(ctx, kit), () => kit.t('command.description'))
      } catch {
        // Another plugin has the name. That costs the command and nothing else.
        return () => {}
      }
    }),
  )
}

function picker(ctx: Context, { t, flow }: Kit): Command {
  const statusOf = (sessionId: string) => ctx.sessions.binding(sessionId)?.session.getSnapshot()
  return {
    name: 'recall',
    available: ({ sessionId }) => !statusOf(sessionId)?.subagent,
    ui: {
      kind: 'popupSelect',
      // From the host, because the page holds only the end of a long conversation.
      async options({ sessionId }): Promise<Choice[]> {
        const answer = await fetchPrompts(sessionId)
        if (!answer.ok) throw new Error(t(...explain(answer.error)))
        const offer = statusOf(sessionId)?.running ? { detail: t('action.stopAndRecall') } : {}
        return answer.value.map(({ id, content }) => ({
          id,
          label: asPlainText(content).slice(0, LABEL_LENGTH),
          ...offer,
        }))
      },
      onSelect({ id }, { sessionId }) {
        // After this returns, DSH closes the list and moves the focus to the composer. The dialog comes last.
        setTimeout(() => void flow.ask({ sessionId, messageId: id }))
      },
    },
  }
}
