import { sameJson } from '../../log/json.ts'
import type { EventData, TypedDraft, TypedEvent } from '../../log/typed.ts'
import type { Drops } from './drops.ts'
import { type Replacement, isTombstone } from './replacements.ts'
import { countBelow } from './spans.ts'
import type { Visibility } from './visibility.ts'

type Todos = EventData['todo/write']['todos']

interface State {
  /** The event from which this holds. */
  readonly seq: number
  readonly todos: Todos
  /** The event in which the model wrote them. */
  readonly todosSeq: number
  readonly planMode: boolean
  readonly cwd: string | undefined
  /** After DSH 0.2.2-rc.3, the folder that the session works in and may write to: its project, or a worktree. */
  readonly root: string | undefined
}

/** What DSH keeps beside the messages, and what goes back with them: to-dos, plan mode and the working directory. */
export class Settings {
  readonly #visibility: Visibility
  readonly #first: State
  readonly #states: State[]
  /** The list that DSH shows. It differs from the conversation's after a tombstone that did not write one. */
  #shownTodos: Todos = []
  /** The newest list in the log. A later DSH reminds the model of it, however many turns have started since. */
  #writtenTodos: { readonly seq: number; readonly todos: Todos } = { seq: -1, todos: [] }
  /** The changes of the root that no tool call made. Those that are not our own are the user's. */
  readonly #movesOutsideCalls: number[] = []
  #isInCall = false
  #turnStart = 0

  constructor(visibility: Visibility, cwd: string | undefined) {
    this.#visibility = visibility
    this.#first = { seq: -1, todos: [], todosSeq: -1, planMode: false, cwd, root: cwd }
    this.#states = [this.#first]
  }

  get now(): State {
    return this.#states.at(-1) ?? this.#first
  }

  /** Whether DSH shows a to-do list that is not the conversation's. */
  get showsRecalledTodos(): boolean {
    return this.#shownTodos.length > 0 && !sameJson(this.#shownTodos, this.now.todos)
  }

  /** Takes the next event, with its meaning if it is a replacement. */
  add(event: TypedEvent, replacement: Replacement | undefined): void {
    const set = (change: Partial<State>): void =>
      void this.#states.push({ ...this.now, ...change, seq: event.seq })
    switch (event.type) {
      case 'turn/start':
        this.#turnStart = event.seq
        this.#shownTodos = []
        return this.now.todos.length > 0 ? set({ todos: [] }) : undefined
      case 'tool/call':
      case 'step/end':
        this.#isInCall = event.type === 'tool/call'
        return
      case 'todo/write':
        this.#writtenTodos = { seq: event.seq, todos: event.data.todos }
        return set({ todos: (this.#shownTodos = event.data.todos), todosSeq: event.seq })
      case 'plan/mode':
        return set({ planMode: event.data.active })
      case 'working-directory/change':
        return set({ cwd: event.data.cwd })
      case 'workspace-root/change':
        if (!this.#isInCall) this.#movesOutsideCalls.push(event.seq)
        return set({ root: event.data.cwd, cwd: event.data.cwd })
      default: {
        if (!replacement || !(isTombstone(replacement) || replacement.kind === 'drop')) return
        const { todos, todosSeq } = this.before(
          replacement.kind === 'drop' ? this.#turnStart : replacement.target,
        )
        set({ todos, todosSeq })
      }
    }
  }

  before(target: number): State {
    return this.#states[countBelow(this.#states, this.#visibility.momentOf(target)) - 1] ?? this.#first
  }

  /** The events that go back to just before `target`. Plan mode is never turned off, since it guards the user's files. */
  eventsFor(
    target: number,
    { inNewTurn, drops }: { readonly inNewTurn: boolean; readonly drops?: Drops },
  ): TypedDraft[] {
    const then = this.before(target)
    const since = this.#visibility.momentOf(target)
    const isDropped = this.#visibility.turnDropOf(then.todosSeq, drops) !== undefined
    const todos = isDropped ? [] : then.todos
    const written = this.#writtenTodos
    const isWrittenStale = written.todos.length > 0 && (isDropped || written.seq >= since)
    const events: TypedDraft[] = []
    if (
      !sameJson(todos, inNewTurn ? [] : this.#shownTodos) ||
      (isWrittenStale && !sameJson(todos, written.todos))
    )
      events.push({ type: 'todo/write', data: { todos } })
    if (then.planMode && !this.now.planMode) events.push({ type: 'plan/mode', data: { active: true } })
    return [...events, ...this.#movesTo(then, since)]
  }

  /** The root is also the sandbox's boundary. If the user has moved it since, it stays, as the access mode does. */
  #movesTo({ root, cwd }: State, since: number): TypedDraft[] {
    if (this.#movesOutsideCalls.some((seq) => seq >= since && !this.#visibility.isOwn(seq))) return []
    const movesRoot = root !== undefined && root !== this.now.root
    const events: TypedDraft[] = movesRoot ? [{ type: 'workspace-root/change', data: { cwd: root } }] : []
    if (cwd !== undefined && cwd !== (movesRoot ? root : this.now.cwd))
      events.push({ type: 'working-directory/change', data: { cwd } })
    return events
  }
}
