export { emptySurface, evolve, foldSurface } from './evolve.ts'
export { Fold, type FoldOptions, type Folded, checkAppend } from './fold.ts'
export {
  type CheckOptions,
  type CheckedLog,
  type LoadObserver,
  type LoadOptions,
  type LoadedLog,
  checkLog,
  loadLog,
  rebuild,
} from './load.ts'
export { type Surface, type SurfaceChange, type SurfaceNode, deriveMessages } from './surface.ts'
