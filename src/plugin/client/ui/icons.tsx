import type { FunctionComponent, ReactNode } from 'react'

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

function lineIcon(shapes: ReactNode): FunctionComponent<{ size?: number }> {
  return ({ size = 16 }) => (
    <svg
      className="dsh-recall-line-icon"
      width={size}
      height={size}
      viewBox="0 0 16 16"
      fill="none"
      aria-hidden
    >
      {shapes}
    </svg>
  )
}

/** Not DSH's bin, since a drop deletes nothing. */
export const DropIcon = lineIcon(
  <>
    <circle cx="8" cy="8" r="6.4" />
    <path d="M5.2 8h5.6" />
  </>,
)

/** Bars, longest first. */
export const ContextIcon = lineIcon(<path d="M2 1.8v12.4M4.8 4H14M4.8 8h6M4.8 12h3" />)
