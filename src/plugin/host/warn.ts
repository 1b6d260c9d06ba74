export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

/** Writes to stderr, because DSH's own logger only fills a buffer that `dsh web` never shows. */
export function warn(what: string, cause?: unknown): void {
  console.warn(`dsh-recall-kit: ${what}${cause === undefined ? '' : `: ${reasonOf(cause)}`}`)
}
