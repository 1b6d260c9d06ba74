// A DSH plugin with one command: `/forget` takes the last turn out of the model's history.
import { appendTo, cut } from 'dsh-recall-kit/builders'

export const name = 'forget'
export const inject = ['commands']

/** The test gives this a generated story, and the command gives it the live session. */
export function forgetLastTurn(session) {
  const from = session.prompts.at(-1)
  return from ? cut(session, { plugin: name, from, text: 'The last turn was removed.' }) : []
}

async function forget({ agent }) {
  // Maintenance keeps turns and compactions out while the events are appended, and throws if one is running.
  const events = await agent.runMaintenance(async () => appendTo(agent.session, forgetLastTurn))
  return { kind: 'success', text: events.length > 0 ? 'Forgotten.' : 'There is nothing to forget.' }
}

export function apply(ctx) {
  ctx.effect(() => ctx.commands.register({ name, description: 'Forget the last turn', handler: forget }))
}
