import type { Message } from '../../log/events.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { Harm } from '../harm.ts'
import { REFUSED, watchRequest } from '../request.ts'

/** With nothing in it but white space. */
export function isBlank({ content }: Message): boolean {
  return content.every((block) => block.type === 'text' && !/\S/.test(block.text))
}

/** It has no remedy, because that would have to make up what the user said. */
export const blankPrompt: Harm = {
  watch: watchRequest(Rule.blankPrompt, {
    node: ({ type, message }) =>
      type === 'user/message' && isBlank(message) && `the model gets an empty user message, ${REFUSED}`,
  }),
}
