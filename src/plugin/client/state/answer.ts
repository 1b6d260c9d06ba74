import { useEffect, useState } from 'react'
import { post, type Answer } from './api.ts'

/** What a route that only reads answers. It is asked again when `version` changes, and is undefined at first. */
export function useAnswer<Value>(route: string, body: object, version?: unknown): Answer<Value> | undefined {
  const [answer, setAnswer] = useState<Answer<Value>>()
  useEffect(() => {
    let isWanted = true
    void post<Value>(route, body).then((fresh) => isWanted && setAnswer(fresh))
    return () => void (isWanted = false)
  }, [route, JSON.stringify(body), version])
  return answer
}
