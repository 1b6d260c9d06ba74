import type { SessionHeader } from '../../log/events.ts'

export interface Kin {
  readonly id: string
  /** The session that it was forked from, or whose subagent it is. */
  readonly parentSession: string | null
  readonly isSubagent: boolean
}

export function kinOf({ id, parentSession, origin }: SessionHeader): Kin {
  return { id, parentSession: parentSession ?? null, isSubagent: origin === 'subagent' }
}

/** Which sessions are the subagents of which. A fork that a person made is a session in its own right. */
export class Family<Session extends Kin> {
  readonly #sessions: readonly Session[]
  readonly #byId: ReadonlyMap<string | null, Session>

  constructor(sessions: readonly Session[]) {
    this.#sessions = sessions
    this.#byId = new Map(sessions.map((session) => [session.id, session]))
  }

  /** The session, then the one whose subagent it is, and so on. Where parents run in a circle, each stands alone. */
  lineOf(session: Session): Session[] {
    const line = new Set<Session>()
    for (
      let at: Session | undefined = session;
      at;
      at = at.isSubagent ? this.#byId.get(at.parentSession) : undefined
    ) {
      if (line.has(at)) return [session]
      line.add(at)
    }
    return [...line]
  }

  /**
   * Each session that is no other's subagent, with itself and its subagents at any depth. The order is that in which
   * they first appear. A subagent whose parent is missing heads a group too.
   */
  get groups(): Map<Session, Session[]> {
    return Map.groupBy(this.#sessions, (session) => this.lineOf(session).at(-1) ?? session)
  }
}
