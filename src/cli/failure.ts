import { LogError } from '../log/problem.ts'
import { WriteError } from '../log/store/write-error.ts'
import { isSystemError } from '../offline/verify/verdict.ts'

interface Failure {
  readonly code: string | undefined
  readonly message: string
  /** The message, and then the step that helps if there is one. */
  readonly advice: string
}

/** Why a log could not be read or written. Anything else is a bug, and is thrown again. */
export function failureOf(error: unknown): Failure {
  if (!(error instanceof LogError || error instanceof WriteError || isSystemError(error))) throw error
  const { message } = error
  const code = error instanceof LogError ? error.rule : error.code
  return { code, message, advice: message + stepAfter(error) }
}

function stepAfter(error: Error): string {
  if (error instanceof WriteError && error.code === 'dsh-may-be-running')
    return '. Stop DSH, then pass --dsh-stopped'
  const isOfEvent = error instanceof LogError && error.kind !== 'too-large' && error.place.seq !== undefined
  return isOfEvent ? '. "dsh-recall verify" says whether a repair fixes the log' : ''
}
