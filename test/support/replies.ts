/** What a refused request looks like, for `toMatchObject`. */
export const refusal = (status: number, code: string, reason?: string) => ({
  status,
  ok: false,
  error: { code, ...(reason && { details: { reason } }) },
})

export const SAVED = { status: 200, ok: true, value: { saved: true } }
