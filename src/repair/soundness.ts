import type { SessionEvent } from '../log/events.ts'
import type { Format } from '../log/formats.ts'
import { LogError } from '../log/problem.ts'
import { admitRow } from '../log/rules/admission.ts'
import { checkStoredEvent } from '../log/rules/stored.ts'
import { checkUpgradePayload } from '../log/rules/upgrade-payloads.ts'

/** Whether the event passes every rule that judges an event on its own, those of the upgrade included. */
export function isSound(event: SessionEvent, format: Format): boolean {
  try {
    if (format.checksRelationships) admitRow({ ...event })
    checkStoredEvent(event, format)
    checkUpgradePayload(event, format)
    return true
  } catch (error) {
    if (error instanceof LogError) return false
    throw error
  }
}
