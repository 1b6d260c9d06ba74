/** DSH's write lock on Windows: a named semaphore, which the system destroys when its last holder ends. */
import { hash } from 'node:crypto'
import { createRequire } from 'node:module'
import type { LockAttempt } from './lock-attempt.ts'

const WAIT_OBJECT_0 = 0
const ERROR_ACCESS_DENIED = 5

interface Kernel {
  create(security: null, count: number, most: number, name: string): number
  wait(handle: number, milliseconds: number): number
  release(handle: number, count: number, previous: null): number
  close(handle: number): number
  lastError(): number
}

interface Koffi {
  load(library: string): { func<Call>(declaration: string): Call }
}

let kernel: Kernel | undefined

/**
 * Takes the semaphore of each of these paths, or none. DSH names it after the absolute path of the lock's file as
 * it spells that path, so one file has as many semaphores as it has spellings.
 */
export function trySemaphores(paths: readonly string[]): LockAttempt {
  const calls = (kernel ??= loadKernel())
  if (!calls) return { state: 'unavailable' }
  const held: number[] = []
  const release = async (): Promise<void> => {
    for (const handle of held.splice(0)) {
      calls.release(handle, 1, null)
      calls.close(handle)
    }
  }
  for (const path of new Set(paths.map((spelled) => spelled.toLowerCase()))) {
    const handle = take(calls, `Local\\dsh-session-lock-${hash('sha256', path)}`)
    if (typeof handle === 'string') {
      void release()
      return { state: handle }
    }
    held.push(handle)
  }
  return { state: 'held', release }
}

function take(calls: Kernel, name: string): number | 'busy' | 'unavailable' {
  const handle = calls.create(null, 1, 1, name)
  // Access is denied to the semaphore of a DSH that runs as an administrator, and it exists only while that DSH holds it.
  if (handle === 0) return calls.lastError() === ERROR_ACCESS_DENIED ? 'busy' : 'unavailable'
  if (calls.wait(handle, 0) === WAIT_OBJECT_0) return handle
  calls.close(handle)
  return 'busy'
}

/**
 * The package `koffi` has an install script, on which pnpm would fail `dsh plugin add`. So this loads the optional
 * package that holds its binary. Undefined where that is not installed.
 */
function loadKernel(): Kernel | undefined {
  let koffi: Koffi
  try {
    koffi = createRequire(import.meta.url)(`@koromix/koffi-win32-${process.arch}`) as Koffi
  } catch {
    return undefined
  }
  const library = koffi.load('kernel32.dll')
  return {
    create: library.func('intptr __stdcall CreateSemaphoreW(void *, int, int, str16)'),
    wait: library.func('uint __stdcall WaitForSingleObject(intptr, uint)'),
    release: library.func('int __stdcall ReleaseSemaphore(intptr, int, void *)'),
    close: library.func('int __stdcall CloseHandle(intptr)'),
    lastError: library.func('uint __stdcall GetLastError()'),
  }
}
