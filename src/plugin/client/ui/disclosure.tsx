import { useState, type ReactNode } from 'react'
import { NextIcon } from '../dsh/icons.ts'

interface Props {
  readonly summary: ReactNode
  readonly startsOpen?: boolean
  readonly children: ReactNode
}

/** A line that opens. What is inside is drawn only then, since it may be long. */
export function Disclosure({ summary, startsOpen = false, children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen)
  return (
    <>
      <button
        type="button"
        className="dsh-recall-disclosure"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <NextIcon />
        {summary}
      </button>
      {isOpen && children}
    </>
  )
}
