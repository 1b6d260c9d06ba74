/** The two places where DSH offers no event, so that the host half wraps a method for as long as it is loaded. */
import type { Message } from '../../../log/content.ts'
import { spare } from './seam.ts'
import { dsh } from './seams.ts'
import type { Agent, Context, Holders, Session, TitleProvider } from './types.ts'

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
  spare('other', () => dsh.liveAgents(ctx)?.forEach(wrap))
  dsh.onAgent(ctx, ({ agent }) => wrap(agent))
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
