/** What a worker does with one file, for `erase` and for `scan`. */
import { Eraser, type Opening, type Trace } from '../../repair/secrets/eraser.ts'
import type { SecretPart } from '../../repair/secrets/parts.ts'
import { Scanner, type Sighting } from '../../repair/secrets/scanner.ts'
import { Secret } from '../../repair/secrets/secret.ts'
import { credentialsIn } from '../secrets/detector.ts'
import { type Walk, walk } from './content.ts'
import type { ErasePlace } from './places.ts'

export interface Sought {
  readonly parts: readonly SecretPart[]
  /** Set for a file that is made from logs which hold the secret. It needs no proof of its own. */
  readonly openings?: readonly Opening[]
}

export interface Traced extends Walk {
  readonly traces: readonly Trace[]
  readonly isInStructure: boolean
  readonly openings: readonly Opening[]
}

export interface Scanned extends Walk {
  readonly sightings: readonly Sighting[]
}

export function eraserFor({ parts, openings }: Sought): Eraser {
  return new Eraser(new Secret(parts), openings)
}

export async function traceFile(place: ErasePlace, sought: Sought): Promise<Traced> {
  const eraser = eraserFor(sought)
  const walked = await walk(place, eraser)
  const { traces, hasProof, isInStructure, openings } = eraser
  return { ...walked, traces: hasProof || sought.openings ? traces : [], isInStructure, openings }
}

export async function scanFile(place: ErasePlace): Promise<Scanned> {
  const scanner = new Scanner(credentialsIn)
  return { ...(await walk(place, scanner)), sightings: scanner.sightings }
}
