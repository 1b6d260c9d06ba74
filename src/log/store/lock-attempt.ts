/** What came of trying to take a session's lock. */
export type LockAttempt =
  | { readonly state: 'held'; release(): Promise<void> }
  | { readonly state: 'busy' }
  /** The addon that takes the lock has no build for this system, or the file system has no locks. */
  | { readonly state: 'unavailable' }
