export const name = 'dsh-recall-kit'

export function apply(): void {}
