/** DSH takes a working directory only if it is absolute where DSH runs, so a home does not move from Windows as it is. */
import { show } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { Harm, Watch } from '../harm.ts'

const watch: Watch = ({ cwd }, report, { isAbsolute }) => {
  if (cwd !== undefined && isAbsolute?.(cwd) === false) {
    const message = `the working directory ${show(cwd)} is a Windows path, so only DSH on Windows opens this log`
    report({ rule: Rule.headerShape, message, weight: 'note' })
  }
  return { accept() {} }
}

/** It is no harm where the log was written, and the home may only be mounted here. */
export const otherSystem: Harm = { watch }
