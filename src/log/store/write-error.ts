/** A write that was refused or failed. The message says what state the file is in. */
export class WriteError extends Error {
  override readonly name = 'WriteError'
  readonly code: WriteErrorCode

  constructor(code: WriteErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

export type WriteErrorCode =
  | 'writer-held'
  | 'dsh-may-be-running'
  | 'not-a-file'
  | 'stale-generation'
  | 'sqlite-store'
  | 'file-changed'
  /** The file holds its old content. */
  | 'write-failed'
  /** The file holds its old content or its new one, and a crash may decide which. */
  | 'write-unconfirmed'
