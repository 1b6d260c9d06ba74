import type { SessionEvent } from '../events.ts'
import { type Format, V4 } from '../formats.ts'
import { type Problem, problemIn } from '../problem.ts'
import { admitRow } from './admission.ts'
import { checkRestoredEvent } from './restore.ts'
import { checkStateValues } from './state-values.ts'
import { checkStoredEvent } from './stored.ts'
import { Turns } from './turns.ts'
import { checkUpgradePayload } from './upgrade/payloads.ts'
import { Upgrade } from './upgrade/upgrade.ts'

/**
 * The first problem that an event has on its own, whatever surrounds it. It is judged by the DSH of its format, by the
 * upgrade, and by DSH 0.2's projections as if it were the last event of its type.
 */
export function problemOf(event: SessionEvent, format: Format): Problem | undefined {
  const check = (): void => {
    checkUpgradePayload(event, format)
    checkStoredEvent(event, format)
    checkRestoredEvent(event, format)
    if (event.type === 'assistant/chunk' || !format.knownTypes.has(event.type)) return
    const upgraded = format === V4 ? event : new Upgrade(format).asV4(new Turns(), event)
    admitRow({ ...upgraded })
    checkStoredEvent(upgraded, V4)
    checkRestoredEvent(upgraded, V4)
    checkStateValues(upgraded)
  }
  return problemIn(check, { seq: event.seq })
}
