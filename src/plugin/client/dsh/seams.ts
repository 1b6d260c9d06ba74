/**
 * Every part of DSH's page that the plugin uses, and what became of each use. DSH changes faster than the plugin,
 * so any of them may be missing, throw, or have another shape. test/e2e/browser/seams.test.ts breaks each in turn.
 */
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'
import type { Word } from '../locale/words.ts'
import { createStore, type Observable } from '../state/store.ts'

/** Where DSH keeps the part. */
type Place =
  /** A method, as a path from the plugin's context. A seam with several members names the first that is used. */
  | { readonly method: string }
  /**
   * A slot. Without `cells` the plugin adds an entry. With them it wraps the entries that have these keys or ids, and
   * the seam is missing if there is none. `moreCells` are wrapped too, and do not count for that.
   */
  | { readonly slot: string; readonly cells?: readonly string[]; readonly moreCells?: readonly string[] }
  /** An export of DSH's shared components. */
  | { readonly component: string }
  | { readonly selector: string }

export type Seam = Place & {
  /** Without a needed seam the page writes nothing. Without any other, a request still goes through. */
  readonly isNeeded?: true
  /** The line above the composer that says what does not work. A small loss has none. */
  readonly loss?: Word
}

const ROWS = 'conversation.chat.node'
const VIEWS = 'conversation.view'
const DOCK = 'conversation.input.dock'

export const SEAMS = {
  dialogSlot: { slot: 'shell.overlay', isNeeded: true, loss: 'missing.dialog' },
  modal: { component: 'Modal', isNeeded: true, loss: 'missing.dialog' },

  locale: { method: 'locale.register' },
  warningSlot: { slot: DOCK },
  slashMenu: { method: 'commandUi.register' },
  commandNames: { method: 'commandUi.directory.ensureReady' },

  messageRows: { slot: ROWS, cells: ['user'], moreCells: ['steering'], loss: 'missing.button' },
  // Before DSH 0.2, what begins a turn is drawn like any other context.
  triggerRows: { slot: ROWS, cells: ['turn-trigger', 'context'] },
  turnEndRows: { slot: ROWS, cells: ['turn-tail'], loss: 'missing.regenerate' },
  // The slot has one entry, with no key. It draws all rows, and the steering messages that wait.
  steeringRows: { slot: 'conversation.chat.flow', cells: [''] },
  toolRows: { slot: ROWS, cells: ['tool-call'] },
  contextButton: { slot: 'conversation.composer.dock' },
  noticeRow: { slot: ROWS, loss: 'missing.notice' },
  noticeNode: { method: 'uiConversation.events.register', loss: 'missing.notice' },

  views: { slot: VIEWS, cells: ['chat'], moreCells: ['trajectory'], loss: 'missing.rows' },
  assembler: { method: 'uiConversation.binding().assembler.replaceWindow', loss: 'missing.rows' },
  olderEvents: { method: 'sessions.binding().session.subscribe' },
  // It gives the class of DSH's stream of a session's events. Without it, the page fetches hidden events too.
  historyPages: { method: 'modules.import' },
  turnRail: { slot: VIEWS, cells: ['chat'] },
  todos: { slot: DOCK, cells: ['todo'] },
  totals: { slot: 'conversation.composer.dock', cells: ['activity', 'stats'] },
  sidebar: { method: 'sidebarRight.tabsIn' },
  secrets: { method: 'uiConversation.userText.entries' },
  scroller: { selector: '[data-conversation-scroll]' },

  composer: { method: 'conversation.input.for' },
  draftAttachments: { method: 'conversation.createDrafts' },
  images: { method: 'sessions.binding().session.readAttachment' },
  fileList: { method: 'remote.fileReferences.list' },
  questionCard: { selector: '[data-question-key]' },
  queue: { method: 'sessions.binding().session.updateQueue' },
  submissions: { method: 'sessions.binding().session.projections.faceOf' },

  fork: { method: 'sessions.fork' },
  openSession: { method: 'uiWorkspace.openSession' },

  rescueSlot: { slot: DOCK },
  reopen: { method: 'sessions.binding().session.resync' },
  sessionList: { method: 'sessions.refresh' },
  failedTurnRows: { slot: ROWS, cells: ['turn-error'] },
  settingsPage: { slot: 'settings.section' },
  // DSH has a page for each plugin from 0.2 on.
  pluginPage: { slot: 'plugins.bundle.config' },

  button: { component: 'Button' },
  tooltip: { component: 'Tooltip' },
  menu: { component: 'Menu' },
  input: { component: 'Input' },
  tabs: { component: 'SegmentedControl' },
  diff: { component: 'DiffBlock' },
  markdown: { component: 'MarkdownText' },
  referenceChip: { component: 'ReferenceChip' },
  fileIcon: { component: 'FileTypeIcon' },
  icons: { component: 'IconEditOutlineRegular' },
} as const satisfies Record<string, Seam>

export type SeamName = keyof typeof SEAMS

/** The names of the seams that have a place of this kind. */
export type SeamWith<Key extends string> = {
  [Name in SeamName]: Key extends keyof (typeof SEAMS)[Name] ? Name : never
}[SeamName]

export type SeamState =
  { readonly state: 'works' | 'missing' } | { readonly state: 'failed'; readonly reason: string }

/** A seam that has not been used yet has no state. */
export type SeamStates = Readonly<Partial<Record<SeamName, SeamState>>>

let states: SeamStates = {}
const published = createStore(states)

export const seamStates: Observable<SeamStates> = published

export function forgetSeamStates(): void {
  published.set((states = {}))
}

export function setSeamState(name: SeamName, next: SeamState): void {
  if (states[name]?.state === next.state) return
  states = { ...states, [name]: next }
  if (next.state === 'failed') console.warn(`${PLUGIN_NAME}: the seam "${name}" failed: ${next.reason}`)
  // A seam may be used while React renders, when no store may change.
  queueMicrotask(() => published.set(states))
}

/** One good use does not wipe out an earlier failure. */
export function seamWorked(name: SeamName): void {
  if (states[name] === undefined) setSeamState(name, { state: 'works' })
}

export function seamFailed(name: SeamName, error: unknown): void {
  const reason = error instanceof Error ? error.message : String(error)
  setSeamState(name, error instanceof MissingPart ? { state: 'missing' } : { state: 'failed', reason })
}

export function isBroken(name: SeamName): boolean {
  return (states[name]?.state ?? 'works') !== 'works'
}

export function brokenSeams(): Seam[] {
  const names = Object.keys(states) as SeamName[]
  return names.filter(isBroken).map((name) => SEAMS[name])
}

/** Gives what `use` gives, or undefined if it throws. Check the shape of what DSH returns inside `use`. */
export function trySeam<Value>(name: SeamName, use: () => Value): Value | undefined {
  try {
    const value = use()
    seamWorked(name)
    return value
  } catch (error) {
    seamFailed(name, error)
    return undefined
  }
}

export async function awaitSeam<Value>(
  name: SeamName,
  use: () => Promise<Value>,
): Promise<Value | undefined> {
  try {
    const value = await use()
    seamWorked(name)
    return value
  } catch (error) {
    seamFailed(name, error)
    return undefined
  }
}

class MissingPart extends Error {}

/** For use inside `trySeam`. A part that this DSH does not have makes the seam `missing`, and not `failed`. */
export function present<Part>(part: Part | undefined): Part {
  if (part === undefined) throw new MissingPart()
  return part
}
