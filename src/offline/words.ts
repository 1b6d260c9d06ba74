/** `count(1200, 'event')` is "1,200 events". */
export function count(amount: number, noun: string): string {
  return `${grouped(amount)} ${noun}${amount === 1 ? '' : 's'}`
}

export function grouped(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',')
}

/** `2026-03-01 14:05`, in local time or in UTC. A log may hold any number as a time. */
export function timeOf(epochMs: number, zone: 'local' | 'utc'): string {
  const offsetMs = zone === 'local' ? new Date(epochMs).getTimezoneOffset() * 60_000 : 0
  const date = new Date(epochMs - offsetMs)
  return Number.isNaN(date.getTime()) ? '' : date.toISOString().replace(/T(\d\d:\d\d).*/, ' $1')
}

/** `2026-03-01`, in local time. */
export function dayOf(epochMs: number): string {
  return timeOf(epochMs, 'local').replace(/ .*/, '')
}

export function sizeOf(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB']
  let amount = bytes
  for (; amount >= 999.5 && units.length > 1; amount /= 1000) units.shift()
  return `${amount.toFixed(amount < 9.95 && amount !== bytes ? 1 : 0)} ${units[0]}`
}
