import { type Key, emitKeypressEvents } from 'node:readline'
import type { ReadStream } from 'node:tty'
import { count } from '../offline/words.ts'
import { SECRET_LENGTH } from '../repair/secrets/parts.ts'
import { type Shell, UsageError } from './shell.ts'

/** Asks the terminal to mark where a paste begins and ends. */
const PASTE_MARKS = { on: '\u001B[?2004h', off: '\u001B[?2004l' }
/** Where a terminal marks no paste, keys that come within this time of each other are taken for one. */
const REST_OF_PASTE_MS = 100

/** All of standard input or, at a terminal, what is typed or pasted there, unseen. */
export async function readSecret(shell: Shell): Promise<string> {
  const { host, err } = shell
  const stdin: typeof host.stdin & Partial<Pick<ReadStream, 'setRawMode'>> = host.stdin
  if (!stdin.isTTY) {
    let text = ''
    for await (const piece of stdin.setEncoding('utf8'))
      if ((text += piece).length > 2 * SECRET_LENGTH.most) break
    return text
  }
  // In raw mode the terminal echoes nothing.
  stdin.setRawMode?.(true)
  await err.write(`${err.isTerminal ? PASTE_MARKS.on : ''}Secret to erase (it is not shown): `)
  const text = await readKeys(shell)
  stdin.setRawMode?.(false)
  await err.write(`${err.isTerminal ? PASTE_MARKS.off : ''}\n`)
  if (text === undefined) throw new UsageError('no secret was entered')
  return text
}

/** The text up to an Enter that the person pressed; undefined if they gave up. A line break in a paste is no Enter. */
function readKeys({ host: { stdin }, err }: Shell): Promise<string | undefined> {
  const { promise, resolve } = Promise.withResolvers<string | undefined>()
  let text = ''
  let previous: Key = {}
  let isPasting = false
  /** Since the last pause: the line breaks that may have been Enter, and those that were marked as pasted. */
  let breaks = { open: 0, pasted: 0 }
  let isAtBreak = false
  let pause: NodeJS.Timeout | undefined

  const onPause = (): void => {
    if (isPasting) return
    if (isAtBreak && breaks.open === 1) return resolve(text)
    const lines = count(text.trim().split('\n').length, 'line')
    if (breaks.open + breaks.pasted > 0) err.write(`[${lines}; press Enter] `).catch(() => {})
    breaks = { open: 0, pasted: 0 }
  }
  const onKey = (char: string | undefined, key: Key): void => {
    const isSecondOfCrLf =
      key.name === 'enter' && previous.name === 'return' && breaks.open + breaks.pasted > 0
    previous = key
    if (isSecondOfCrLf) return
    const isBreak = key.name === 'return' || key.name === 'enter'
    isAtBreak = isBreak && !isPasting
    if (isBreak) breaks[isPasting ? 'pasted' : 'open']++

    if (key.name === 'paste-start' || key.name === 'paste-end') isPasting = key.name === 'paste-start'
    else if (key.ctrl && (key.name === 'c' || key.name === 'd')) resolve(undefined)
    else if (key.ctrl && key.name === 'u') text = ''
    else if (key.name === 'backspace') text = text.replace(/[^]$/u, '')
    else if (!key.ctrl && !key.meta) text += isBreak ? '\n' : (char ?? '')
    clearTimeout(pause)
    pause = setTimeout(onPause, REST_OF_PASTE_MS)
  }
  const onEnd = (): void => resolve(isAtBreak ? text : undefined)

  emitKeypressEvents(stdin)
  stdin.on('keypress', onKey).on('end', onEnd).resume()
  return promise.finally(() => {
    clearTimeout(pause)
    stdin.off('keypress', onKey).off('end', onEnd).pause()
  })
}
