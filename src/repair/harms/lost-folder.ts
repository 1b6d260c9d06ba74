/** DSH 0.2 opens a session whose folder has been moved or deleted, and then fails each of its turns. */
import { show } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { Harm, Watch } from '../harm.ts'

const watch: Watch = ({ cwd }, report, { isGone }) => {
  if (cwd !== undefined && isGone?.(cwd)) {
    const message = `the folder ${show(cwd)} is gone, and DSH 0.2 fails every turn until it is back or "dsh-recall relocate" names its new place`
    report({ rule: Rule.turnsSucceed, message, weight: 'note' })
  }
  return { accept() {} }
}

/** It is only a note, since most such sessions belong to a project that is finished. */
export const lostFolder: Harm = { watch }
