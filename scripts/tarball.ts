/** Packs the package into the clone, and prints the tarball's path. */
import { CLONE, pack } from './pack.ts'

console.log(pack(CLONE))
