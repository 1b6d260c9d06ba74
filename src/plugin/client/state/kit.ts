import type { Flow } from './flow.ts'
import type { Warnings } from './warnings.ts'
import type { Translate } from '../locale/words.ts'

/** What the plugin's components share, for as long as the plugin is loaded. */
export interface Kit {
  /** It follows DSH's locale, and DSH redraws its slots when that changes. */
  readonly t: Translate
  readonly flow: Flow
  readonly warnings: Warnings
}
