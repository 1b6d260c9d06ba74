import type { Message } from '../../log/events.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import type { Harm } from '../harm.ts'
import { REFUSED, watchRequest } from '../request.ts'

/** With nothing in it but white space. */
export function isBlank({ content }: Message): boolean {
  return content.every((block) => block.type === 'text' && !/\S/.test(block.text))
}

export function isBlankPrompt({ type, message }: SurfaceNode): boolean {
  return type === 'user/message' && isBlank(message)
}

/** It has no remedy, because that would have to make up what the user said. */
export const blankPrompt: Harm = {
  watch: watchRequest(Rule.blankPrompt, {
    node: (node) => isBlankPrompt(node) && `the model gets an empty user message, ${REFUSED}`,
  }),
}
