/** The script of a worker that `verifyInThreads` starts. */
import { parentPort, workerData } from 'node:worker_threads'
import { type Job, claim } from './threads.ts'
import { verifyFile } from './verify.ts'

const job = workerData as Job
for (let claimed = claim(job); claimed; claimed = claim(job)) {
  parentPort?.postMessage([claimed.index, await verifyFile(claimed.log)])
}
