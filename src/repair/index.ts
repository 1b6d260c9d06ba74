/** The entry `dsh-recall-kit/recall`: all that decides a recall or a repair, with no I/O. */
export { type View, type ViewNotice, viewOf } from '../conversation/view.ts'
export * from '../recall/index.ts'
export type { Fix, Surroundings, WholeLog } from './harm.ts'
export { type FoundHarm, Harms } from './harms.ts'
export { type RepairPlan, planRepair } from './plan.ts'
