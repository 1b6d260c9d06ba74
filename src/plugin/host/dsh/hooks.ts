/** The places where DSH offers no event, so that the host half wraps a method for as long as it is loaded. */
import type { Message } from '../../../log/content.ts'
import { isOurId } from '../../../recall/format/tombstone.ts'
import { spare } from './seam.ts'
import { dsh } from './seams.ts'
import type { Agent, Context, Holders, Session, TitleProvider, ToolHistory } from './types.ts'

/**
 * Lets `screen` change or withhold each message for an agent. An event would come too late: once a message has
 * woken the agent, it opens a turn, even if the message is taken away again.
 */
export function screenMessages(
  ctx: Context,
  screen: (agent: Agent, message: Message) => Message | undefined,
): void {
  const isLoaded = whileLoaded(ctx)
  const wrap = (agent: Agent): void => {
    const holder = agent as Partial<Holders['agent']>
    const { send } = holder
    if (typeof send !== 'function') return
    holder.send = (message, ...rest) => {
      // A message that cannot be screened is delivered as it is.
      const { passed } = (isLoaded() && spare('other', () => ({ passed: screen(agent, message) }))) || {
        passed: message,
      }
      return passed && send.call(agent, passed, ...rest)
    }
  }
  forEveryAgent(ctx, wrap)
}

/**
 * DSH takes every developer message for an announcement of tools. Our tombstones are developer messages that no request
 * holds, so DSH would find an announcement missing and leave out all of them. This keeps ours off its list.
 */
export function screenToolHistory(ctx: Context): void {
  const isLoaded = whileLoaded(ctx)
  const withoutOurs = (history: ToolHistory): ToolHistory => ({
    ...history,
    updates: history.updates.filter(({ messageId }) => !isOurId(messageId)),
  })
  forEveryAgent(ctx, ({ session }) =>
    dsh.amendToolHistory(
      session,
      (history) => (isLoaded() && spare('cache', () => withoutOurs(history))) || history,
    ),
  )
}

function forEveryAgent(ctx: Context, visit: (agent: Agent) => void): void {
  spare('other', () => dsh.liveAgents(ctx)?.forEach(visit))
  dsh.onAgent(ctx, ({ agent }) => visit(agent))
}

/** DSH gives its title provider every human message of the log. This leaves it those that `isShown`. */
export function screenTitles(
  ctx: Context,
  isShown: (session: Session, seq: number) => boolean,
): () => boolean {
  const isLoaded = whileLoaded(ctx)
  const wrapped = new WeakSet<TitleProvider>()
  return function screenProvider() {
    const provider = dsh.titleProvider(ctx)
    if (!provider || wrapped.has(provider)) return provider !== undefined
    const { generate } = provider
    provider.generate = async (request, ...rest) => {
      const passes = (seq: number): boolean => !isLoaded() || isShown(request.session, seq)
      const messages = request.messages.filter(({ seq }) => passes(seq))
      const title = messages.length > 0 && (await generate.call(provider, { ...request, messages }, ...rest))
      if (title && title.messageSeqs.every(passes)) return title
      throw new Error('The message that this title was for has been recalled.')
    }
    wrapped.add(provider)
    return true
  }
}

/** Says whether `ctx` is still loaded. */
export function whileLoaded(ctx: Context): () => boolean {
  let loaded = true
  ctx.effect(() => () => (loaded = false))
  return () => loaded
}
