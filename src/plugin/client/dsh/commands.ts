/** DSH's slash menu. */
import type { Context, Dispose } from './types.ts'

export interface Command {
  readonly name: string
  available(session: { readonly sessionId: string }): boolean
  readonly ui: {
    readonly kind: 'popupSelect'
    options(session: { readonly sessionId: string }): Promise<readonly Choice[]>
    onSelect(choice: Choice, session: { readonly sessionId: string }): void
  }
}

export interface Choice {
  readonly id: string
  readonly label: string
  readonly detail?: string
}

interface CommandUi {
  register(command: Command & { readonly description: unknown }): Dispose
  readonly directory?: { resolve(sessionId: string, name: string): unknown }
  readonly live?: { readonly contributions: ReadonlyMap<string, { readonly description?: unknown }> }
}

/** Throws if another plugin's browser half has the name. */
export function registerCommand(ctx: Context, command: Command, describe: () => string): Dispose {
  const ui = ctx.get('commandUi') as CommandUi
  const othersUseStrings = (): boolean =>
    [...(ui.live?.contributions ?? [])].some(
      ([name, other]) => name !== command.name && typeof other.description === 'string',
    )
  return ui.register({
    ...command,
    // A namesake on the host would make DSH drop its whole slash menu, so this one stands back.
    available: (session) =>
      ui.directory?.resolve(session.sessionId, command.name) === undefined && command.available(session),
    // 0.1 prints the description and 0.2 calls it. DSH's own commands show which is wanted.
    get description() {
      return othersUseStrings() ? describe() : describe
    },
  })
}
