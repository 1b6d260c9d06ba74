/** The script of a worker that `inThreads` starts. */
import { parentPort, workerData } from 'node:worker_threads'
import { type Job, TASKS, claim } from './threads.ts'

const job = workerData as Job
const work = await TASKS[job.task]()
for (let claimed = claim(job); claimed; claimed = claim(job)) {
  parentPort?.postMessage([claimed.index, await work(claimed.log)])
}
