import type { ReactNode } from 'react'

/** DSH has no icon for this. The style sheet gives it the weight of those beside it. */
export function RecallIcon({ size = 16 }: { size?: number }): ReactNode {
  return (
    <svg className="dsh-recall-icon" width={size} height={size} viewBox="0 0 16 16" fill="none" aria-hidden>
      <path
        d="M5.2 1.6 1.6 5.2l3.6 3.6M1.9 5.2h8.05a4.55 4.55 0 0 1 0 9.1H5"
        stroke="currentColor"
        strokeWidth="1.35"
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </svg>
  )
}
