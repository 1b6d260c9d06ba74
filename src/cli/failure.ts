import { LogError } from '../log/problem.ts'
import { WriteError } from '../log/store/write-error.ts'
import { isSystemError } from '../offline/verdict.ts'

interface Failure {
  readonly code: string | undefined
  readonly message: string
  /** The message, and then the flag that helps if there is one. */
  readonly advice: string
}

/** Why a log could not be read or written. Anything else is a bug, and is thrown again. */
export function failureOf(error: unknown): Failure {
  if (!(error instanceof LogError || error instanceof WriteError || isSystemError(error))) throw error
  const { message } = error
  const code = error instanceof LogError ? error.rule : error.code
  const advice = code === 'dsh-may-be-running' ? `${message}. Stop DSH, then pass --dsh-stopped` : message
  return { code, message, advice }
}
