/** Stands in for the components that DSH's page supplies. */

/** By label, what a click does on each `Button` of the latest render. */
export const clicks = new Map<string, () => void>()

export function Button({ children, onClick, disabled }) {
  clicks.set(children, onClick)
  return <button disabled={disabled}>{children}</button>
}

export function Modal({ title, closeLabel, children, footer }) {
  if (!closeLabel) throw new Error('0.2 has no default for closeLabel')
  return (
    <div role="dialog" aria-label={title}>
      {children}
      {footer}
    </div>
  )
}

export const Tooltip = ({ children }) => children
