export { checkAppend } from './check-append.ts'
export { emptySurface, evolve, foldSurface } from './fold.ts'
export { type LoadObserver, type LoadOptions, type LoadedLog, loadLog, rebuild } from './load.ts'
export { type Surface, type SurfaceChange, type SurfaceNode, deriveMessages } from './surface.ts'
