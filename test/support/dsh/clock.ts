import type { Dsh } from './dsh.ts'

const CLOCK = `
  export const inject = ['commands']
  export function apply(ctx) {
    ctx.commands.register({
      name: 'later',
      description: 'Put the clock forward',
      input: { hint: 'minutes' },
      handler({ rawInput }) {
        const { now } = Date
        Date.now = () => now() + rawInput * 60_000
        ctx.get('schedule')?.runtime.requestDrive()
        return { kind: 'success' }
      },
    })
  }`

/** Gives DSH the command `/later MINUTES`, which puts its clock forward and lets schedules fall due. */
export const addClock = (dsh: Dsh) => dsh.addHostPlugin('clock', CLOCK)
