/**
 * What a reply loses once it, or anything before it in the model's history, has changed.
 *
 * DSH keeps a provider's own record of a reply in `replayState`, on the message's source and on the `finish` chunk of
 * its stream. Claude signs its thinking together with all that came before, and refuses a signature that no longer fits.
 * OpenAI's Responses API refuses a call or a message whose id it knows, unless its reasoning item is sent too. So it is
 * not enough to take out one signature. Without the whole record, DSH sends the reply as it sends one that another
 * provider wrote: the same text and calls, with no signature and none of the provider's item ids.
 */
import { type JsonObject, items, members } from '../../log/json.ts'

/** For OpenAI's chat completions, a "signature" may only name the field in which the reasoning is sent back. */
const FIELD_NAME = /^reasoning(?:_content|_text)?$/

/** Takes a reply's source or its `finish` chunk. One that holds no signature is given back as the same object. */
export function withoutSignatures<Holder extends JsonObject>(holder: Holder): Holder {
  const { replayState, ...rest } = holder
  const isSigned = items(members(replayState).blocks).some((block) =>
    Object.entries(members(block)).some(
      ([key, value]) => /signature$/i.test(key) && typeof value === 'string' && !FIELD_NAME.test(value),
    ),
  )
  return isSigned ? (rest as Holder) : holder
}
