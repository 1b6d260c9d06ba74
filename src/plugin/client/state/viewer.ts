/** The large window, which shows the attempts, their changes, or what fills the context. */
import type { TreePrompt } from '../../../conversation/prompt-tree.ts'
import { ROUTES, type ReadBody } from '../../protocol.ts'
import { forkSession, openSession } from '../dsh/sessions.ts'
import type { Context } from '../dsh/types.ts'
import { explain, type Phrase } from '../locale/words.ts'
import { post } from './api.ts'
import { createStore, type Store } from './store.ts'

export type Viewed =
  | { readonly view: 'changes'; readonly of: ReadBody }
  | ({ readonly view: 'tree' } & TreeStart)
  | { readonly view: 'context'; readonly sessionId: string }

export interface TreeStart {
  readonly sessionId: string
  /** The prompt that is selected at first. The default is the newest one of the current conversation. */
  readonly messageId?: string
  readonly search?: string
}

export class Viewer {
  readonly viewed: Store<Viewed | undefined> = createStore<Viewed | undefined>(undefined)
  readonly #ctx: Context

  constructor(ctx: Context) {
    this.#ctx = ctx
  }

  showChanges(of: ReadBody): void {
    this.viewed.set({ view: 'changes', of })
  }

  showTree(start: TreeStart): void {
    this.viewed.set({ view: 'tree', ...start })
  }

  showContext(sessionId: string): void {
    this.viewed.set({ view: 'context', sessionId })
  }

  close(): void {
    this.viewed.set(undefined)
  }

  /** A subagent's session can be read, and not changed. */
  isReadOnly(sessionId: string): boolean {
    return Boolean(this.#ctx.sessions.binding(sessionId)?.session.getSnapshot().subagent)
  }

  /** Copies the session, switches the copy to the attempt, and opens it. Gives what went wrong, if anything did. */
  async branch(sessionId: string, { messageId, current }: TreePrompt): Promise<Phrase | undefined> {
    const branchId = await forkSession(this.#ctx, sessionId)
    if (branchId === undefined) return ['tree.branchFailed']
    const switched = current
      ? undefined
      : await post(ROUTES.switch, { sessionId: branchId, messageId, discardQueued: true })
    const failure = switched?.ok === false ? switched.error : undefined
    // DSH copies a session up to its last whole turn, where the attempt may still have been the current one.
    const wasCurrent = failure?.code === 'recall-rejected' && failure.details.reason === 'already-current'
    if (failure && !wasCurrent) return explain(failure)
    if (!openSession(this.#ctx, branchId)) return ['tree.branchHidden']
    this.close()
    return undefined
  }
}
