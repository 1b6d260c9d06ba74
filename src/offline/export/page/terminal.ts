/** A command's output as a terminal showed it. */
import Anser from 'anser'
import { TERMINAL_ESCAPE } from '../../secrets/escapes.ts'
import { type Markup, markup } from './markup.ts'

const ESCAPE = '\x1b'
const ESCAPE_OR_STRAY = new RegExp(`${TERMINAL_ESCAPE.source}|${ESCAPE}`, 'g')
const DECORATIONS = new Set(['bold', 'dim', 'italic', 'underline', 'strikethrough'])

export function terminalText(output: string): Markup {
  // A progress bar draws each state over the last. The model read them all, so each gets a line.
  const text = output.replace(/\r\n?/g, '\n')
  if (!text.includes(ESCAPE)) return markup`${text}`
  const coloured = text.replace(ESCAPE_OR_STRAY, (code) =>
    code === ESCAPE ? '␛' : /^.\[[\d;]*m$/.test(code) ? code : '',
  )
  const spans = Anser.ansiToJson(coloured, { remove_empty: true }).map(({ content, fg, bg, decorations }) => {
    const classes = [fg && 'fg', bg && 'bg', ...decorations.filter((each) => DECORATIONS.has(each))]
    const colours = [fg && `--fg:rgb(${fg})`, bg && `--bg:rgb(${bg})`]
    return classes.some(Boolean)
      ? markup`<span class="${classes.filter(Boolean).join(' ')}" style="${colours.filter(Boolean).join(';')}">${content}</span>`
      : content
  })
  return markup`${spans}`
}
