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

export interface Group<Session> {
  readonly id: string
  /** Absent if the session with that id is missing. */
  readonly head?: Session
  /** The head is one of them. */
  readonly members: readonly Session[]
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
   * Each session that is no other's subagent, with its subagents at any depth, in the order in which they first appear.
   * Deleting a session leaves its subagents behind. They stay together, unless there is only one to head them.
   */
  get groups(): Group<Session>[] {
    const topOf = (session: Session): Session => this.lineOf(session).at(-1) ?? session
    const keyOf = (top: Session): Session | string =>
      top.isSubagent && top.parentSession !== null && !this.#byId.has(top.parentSession)
        ? top.parentSession
        : top
    return Array.from(
      Map.groupBy(this.#sessions, (session) => keyOf(topOf(session))),
      ([key, members]) => {
        const [head, second] = new Set(members.map(topOf))
        return head && !second ? { id: head.id, head, members } : { id: key as string, members }
      },
    )
  }
}
