/**
 * What a terminal acts on and does not print: a colour, a cursor's move, a title or a link's address. Masking looks
 * across these, and the exported page takes out nothing else, so that it cannot join the halves of a credential.
 */
// oxlint-disable-next-line no-control-regex
export const TERMINAL_ESCAPE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)/g
