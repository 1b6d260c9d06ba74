import { createRequire } from 'node:module'
import { expect, test } from 'vitest'

const require = createRequire(import.meta.url)

test.each(['en', 'zh'])('DSH 0.2’s plugin manager finds a title and a description in %s', (language) => {
  const words = expect.stringMatching(language === 'zh' ? /\p{Script=Han}/u : /^[ -~]+$/)
  expect(require(`dsh-recall-kit/locale/${language}.json`)).toEqual({
    meta: { title: words, description: words },
  })
})
