import { open, rename, rm, truncate } from 'node:fs/promises'

/** Every call by which we change a disk, so that a test can make each of them fail. */
export interface Storage {
  /** `a` appends to a file; `wx` creates one, for its owner alone, and fails if it exists. */
  open(path: string, flags: 'a' | 'wx'): Promise<StorageFile>
  /** By path, because Windows cannot truncate through a handle that was opened to append. */
  truncate(path: string, byteCount: number): Promise<void>
  rename(from: string, to: string): Promise<void>
  remove(path: string): Promise<void>
  /** Makes sure that files which were created or renamed in the folder survive a crash. */
  syncFolder(path: string): Promise<void>
}

export interface StorageFile {
  /** May write fewer bytes than it is given. */
  write(bytes: Uint8Array): Promise<{ bytesWritten: number }>
  chmod(mode: number): Promise<void>
  chown(uid: number, gid: number): Promise<void>
  sync(): Promise<void>
  close(): Promise<void>
}

export const diskStorage: Storage = {
  open: (path, flags) => open(path, flags, 0o600),
  truncate,
  rename,
  remove: (path) => rm(path, { force: true }),
  async syncFolder(path) {
    // Windows has no way to sync a folder.
    if (process.platform === 'win32') return
    const folder = await open(path, 'r')
    await folder.sync().finally(() => folder.close())
  },
}
