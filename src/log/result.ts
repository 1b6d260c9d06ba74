/** The answer to a request that may be refused. A refusal is a value; only a bug or bad stored data throws. */
export type Result<Value, Failure> =
  { readonly ok: true; readonly value: Value } | { readonly ok: false; readonly error: Failure }
