/** DSH's slash menu. */
import type { FunctionComponent } from 'react'
import * as v from 'valibot'
import { awaitSeam, isBroken, present, trySeam } from './seams.ts'
import type { Context, Dispose } from './types.ts'

/** Only DSH 0.2 draws `label`, `icon` and `searchLabels`. */
export interface Command {
  readonly name: string
  label(): string
  readonly icon: FunctionComponent<{ size?: number }>
  available(session: Addressee): boolean
  readonly ui: Picker | Action
}

interface Picker {
  readonly kind: 'popupSelect'
  searchLabels(): Record<'placeholder' | 'empty' | 'noResults', string>
  options(session: Addressee): Promise<readonly Choice[]>
  onSelect(choice: Choice, session: Addressee): void
}

/** A command that opens a view of its own. `search` is what was typed after its name. */
interface Action {
  readonly kind: 'action'
  run(session: Addressee, search?: string): void
}

export interface Choice {
  readonly id: string
  readonly label: string
}

interface Addressee {
  readonly sessionId: string
}

interface CommandUi {
  register(command: Command & { readonly description: unknown }): Dispose
  popupFor(scope: unknown): {
    /** `token` is taken out of the composer once a choice is made. */
    open(name: string, ui: Command['ui'], session: Addressee, typed: { via: 'enter'; token: string }): void
    setSearch(text: string): void
  }
  /** Takes a typed command out of the composer. */
  consumeVia(sessionId: string, typed: { via: 'enter'; token: string }): void
  /** Only before DSH 0.1.5, whose menu opens a list for every command. */
  readonly openPopup?: unknown
  /** The host's commands. A skill is not among them. */
  readonly directory?: {
    resolve(sessionId: string, name: string): unknown
    ensureReady?(sessionId: string, signal: AbortSignal): Promise<unknown>
  }
  readonly live?: { readonly contributions: ReadonlyMap<string, { readonly description?: unknown }> }
}

interface InputTriggers {
  registerSource(source: {
    readonly trigger: '/'
    readonly name: string
    readonly showGroupTitle: false
    candidates(): Promise<[]>
    matchEnter(session: Addressee, line: string): 'handled' | undefined
  }): Dispose
}

const SLASH_WORD = /^\s*\/([^\s/]+)(?:\s|$)/u
const PATIENCE_MS = 3000

/** Await this before `beginsWithCommand`. After a reload, DSH has yet to fetch the names of the commands. */
export async function loadCommands(ctx: Context, sessionId: string, draft: string): Promise<void> {
  if (!SLASH_WORD.test(draft)) return
  await awaitSeam('commandNames', async () => {
    const { directory } = present(ctx.get('commandUi') as CommandUi | undefined)
    v.assert(
      v.array(v.unknown()),
      await present(directory?.ensureReady?.(sessionId, AbortSignal.timeout(PATIENCE_MS))),
    )
  })
}

/** A skill is spelled like a command, and is sent as a message. If DSH cannot say which it is, it counts as a command. */
export function beginsWithCommand(ctx: Context, sessionId: string, draft: string): boolean {
  const [, name] = SLASH_WORD.exec(draft) ?? []
  if (name === undefined) return false
  const isKnown = trySeam('commandNames', () => {
    const { directory, live } = present(ctx.get('commandUi') as CommandUi | undefined)
    return present(directory).resolve(sessionId, name) !== undefined || live?.contributions.has(name)
  })
  return isKnown === true || isBroken('commandNames')
}

/** Offers the command for as long as DSH has a slash menu, unless another plugin has the name. */
export function offerCommand(root: Context, command: Command, describe: () => string): void {
  root.inject(['commandUi', 'inputTriggers'], (ctx) => {
    const ui = ctx.get('commandUi') as CommandUi
    // If the host has a command of the same name, offering ours too would make DSH drop its whole slash menu. So ours
    // is left out then.
    const available = (session: Addressee): boolean =>
      trySeam(
        'slashMenu',
        () =>
          ui.directory?.resolve(session.sessionId, command.name) === undefined && command.available(session),
      ) ?? false
    trySeam('slashMenu', () => {
      if (ui.live?.contributions.has(command.name)) return
      // A command that the menu cannot run can still be typed.
      if (command.ui.kind === 'popupSelect' || !ui.openPopup)
        ctx.effect(() => v.parse(v.function(), addToMenu(ui, { ...command, available }, describe)))
      ctx.effect(() => searchByArgument(ctx, ui, { ...command, available }))
    })
  })
}

function addToMenu(ui: CommandUi, command: Command, describe: () => string): Dispose {
  // Reading the description of one of our own commands would ask this question again.
  const othersUseStrings = (): boolean =>
    [...(ui.live?.contributions.values() ?? [])].some(
      (other) => typeof Object.getOwnPropertyDescriptor(other, 'description')?.value === 'string',
    )
  return ui.register({
    ...command,
    // DSH 0.1 wants the description as a string, and DSH 0.2 as a function. DSH's own commands show which this one
    // wants.
    get description() {
      return othersUseStrings() ? describe() : describe
    },
  })
}

/** DSH opens the list for the bare name only, and would send `/name words` to the model. */
function searchByArgument(ctx: Context, ui: CommandUi, command: Command): Dispose {
  const { name } = command
  return (ctx.get('inputTriggers') as InputTriggers).registerSource({
    trigger: '/',
    name: `${name}-search`,
    showGroupTitle: false,
    candidates: () => Promise.resolve([]),
    matchEnter(session, line) {
      const [token, ...words] = line.split(/\s+/u)
      if (token !== `/${name}` || !command.available(session)) return undefined
      if (command.ui.kind === 'action') {
        ui.consumeVia(session.sessionId, { via: 'enter', token: line })
        command.ui.run(session, words.join(' '))
        return 'handled'
      }
      const popup = ui.popupFor(ctx.sessions.scope(session.sessionId))
      popup.open(name, command.ui, session, { via: 'enter', token: line })
      popup.setSearch(words.join(' '))
      return 'handled'
    },
  })
}
