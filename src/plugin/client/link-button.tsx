import { forwardRef, type ButtonHTMLAttributes } from 'react'

/** A button that looks like text. It needs nothing of DSH's, so it also stands in where DSH's own button is missing. */
export const LinkButton = forwardRef<HTMLButtonElement, ButtonHTMLAttributes<HTMLButtonElement>>(
  (props, ref) => <button ref={ref} type="button" className="dsh-recall-link" {...props} />,
)
