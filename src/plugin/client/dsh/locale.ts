import * as v from 'valibot'
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'
import { DICTIONARIES, type Translate } from '../locale/words.ts'
import { trySeam } from './seams.ts'
import type { Context } from './types.ts'

/** DSH's translator, with the plugin's words in it. Without one, the words are English. */
export function translator(ctx: Context): Translate {
  const bound = trySeam('locale', () => {
    ctx.effect(() => v.parse(v.function(), ctx.locale.register(PLUGIN_NAME, DICTIONARIES)))
    const t = ctx.locale.bind(PLUGIN_NAME)
    v.assert(v.string(), t('action.close'))
    return t
  })
  return bound ?? inEnglish
}

const inEnglish: Translate = (word, params = {}) =>
  (DICTIONARIES.en[word] ?? word).replace(/\{(\w+)\}/gu, (_, name: string) => String(params[name]))
