/** The lines of DSH that the tests run, and all that differs between them. */

export interface Line {
  readonly name: string
  readonly version: string
  /** The format of the logs that it writes. */
  readonly format: 0 | 3 | 4
  /** Its makers' wheel on PyPI, pinned in `test/dsh/wheels`. A line without one comes from npm, pinned in `test/dsh`. */
  readonly wheel?: string
  /** The id of its default model. */
  readonly model: string
  /** Rows to turn off: those that reach the network, and those that its wheel cannot load. */
  readonly rowsOff: readonly string[]
}

const OUTBOUND = ['session-telemetry-otel', 'web-search-deepseek', 'llm-pi-ai']

/** Newest first. */
export const LINES: readonly Line[] = [
  {
    name: '0.2',
    version: '0.2.1-rc.2',
    format: 4,
    wheel: '0.2.1rc2',
    model: 'deepseek-flash',
    rowsOff: [...OUTBOUND, 'web-fetch-http', 'web-deepseek-api', 'office-to-pdf'],
  },
  {
    name: '0.1.5',
    version: '0.1.5-rc.1',
    format: 3,
    wheel: '0.1.5rc1',
    model: 'deepseek-flash',
    rowsOff: [...OUTBOUND, 'web-fetch-http', 'session-title-llm'],
  },
  {
    name: '0.1.2',
    version: '0.1.2-rc.1',
    format: 0,
    wheel: '0.1.2rc1',
    model: 'deepseek-v4-flash',
    rowsOff: [...OUTBOUND, 'web-fetch-http', 'session-title-llm'],
  },
  { name: '0.1.0', version: '0.1.0-rc.8', format: 0, model: 'deepseek-v4-flash', rowsOff: OUTBOUND },
]

export function lineNamed(name: string) {
  const line = LINES.find((each) => each.name === name)
  if (!line)
    throw new Error(`"${name}" is not a line of DSH. Choose ${LINES.map((each) => each.name).join(', ')}.`)
  return line
}

/** The line of this run: the newest, unless `DSH_LINE` names another. */
export const LINE = process.env.DSH_LINE ? lineNamed(process.env.DSH_LINE) : LINES[0]
