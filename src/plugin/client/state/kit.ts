import type { Attachment } from '../dsh/attachments.ts'
import { respellSessions } from '../dsh/references.ts'
import { maskSecrets } from '../dsh/secrets.ts'
import type { Context } from '../dsh/types.ts'
import type { Translate } from '../locale/words.ts'
import { readAttachment } from './read-attachment.ts'
import { Browsing } from './browsing.ts'
import { Drafts } from './drafts.ts'
import { Edits } from './edits.ts'
import { Flow } from './flow.ts'
import { Rescues } from './rescues.ts'
import { Viewer } from './viewer.ts'
import { Views } from './views.ts'
import { Warnings } from './warnings.ts'

/** What the plugin's components share, for as long as the plugin is loaded. */
export interface Kit {
  /** It follows DSH's locale, and DSH redraws its slots when that changes. */
  readonly t: Translate
  /** All text from a conversation goes through one of these before it is shown or shortened. */
  readonly text: {
    /** With credentials masked as DSH masks them. */
    readonly masked: (text: string) => string
    /** Masked, and with each reference to a session as `@title`. */
    readonly plain: (text: string) => string
  }
  readonly readAttachment: (sessionId: string, attachment: Attachment) => Promise<File>
  readonly views: Views
  readonly flow: Flow
  readonly browsing: Browsing
  readonly edits: Edits
  readonly drafts: Drafts
  readonly rescues: Rescues
  readonly viewer: Viewer
  readonly warnings: Warnings
}

export function createKit(ctx: Context, t: Translate): Kit {
  const warnings = new Warnings()
  const drafts = new Drafts(ctx, warnings)
  const views = new Views(warnings)
  const flow = new Flow(ctx, drafts, warnings, t)
  const edits = new Edits({ flow, drafts, views, warnings })
  ctx.effect(() => () => edits.close())
  const masked = (text: string): string => maskSecrets(ctx, text)
  const plain = (text: string): string => respellSessions(masked(text), ({ label }) => `@${label}`)
  return {
    t,
    text: { masked, plain },
    readAttachment: (sessionId, attachment) => readAttachment(ctx, sessionId, attachment),
    views,
    flow,
    browsing: new Browsing(flow, views),
    drafts,
    edits,
    rescues: new Rescues(ctx),
    viewer: new Viewer(ctx),
    warnings,
  }
}
