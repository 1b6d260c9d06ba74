import type { styleText } from 'node:util'

/** A colour or an emphasis, such as `red` or `dim`. */
export type Style = Parameters<typeof styleText>[0]
