import type { ReactNode } from 'react'

/** Drawn here, because DSH's icons have different names in each version. */
export function RecallIcon({
  size = 16,
  mirrored = false,
}: {
  size?: number
  mirrored?: boolean
}): ReactNode {
  return (
    <svg width={size} height={size} viewBox="0 0 16 16" fill="none" aria-hidden>
      <path
        d="M5.2 1.6 1.6 5.2l3.6 3.6M1.9 5.2h8.05a4.55 4.55 0 0 1 0 9.1H5"
        transform={mirrored ? 'matrix(-1 0 0 1 16 0)' : undefined}
        stroke="currentColor"
        strokeWidth="1.35"
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </svg>
  )
}
