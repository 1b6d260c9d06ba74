/** The least that a list with titles and recalls takes, since either may be in any frame: decompress every log. */
import { globSync, readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { Worker, isMainThread, workerData } from 'node:worker_threads'
import { zstdDecompressSync } from 'node:zlib'

const job = isMainThread
  ? { files: globSync(`${process.argv[2]}/**/*.zstd`), next: new Int32Array(new SharedArrayBuffer(4)) }
  : workerData

const startWorker = () => new Worker(import.meta.filename, { workerData: job })
if (isMainThread) Array.from({ length: availableParallelism() - 1 }, startWorker)

for (let file; (file = job.files[Atomics.add(job.next, 0, 1)]);) {
  const bytes = readFileSync(file)
  zstdDecompressSync(bytes, { chunkSize: 3 * bytes.length })
}
