import type { ReactNode } from 'react'
import type { Word } from '../locale/words.ts'
import type { Kit } from '../state/kit.ts'

/** A longer list scrolls. */
const ITEMS_IN_VIEW = 5

/** A list under its title, or nothing if it is empty. */
export function List(props: {
  kit: Kit
  title: Word
  items: readonly (string | null)[]
  kind?: 'paths' | 'code'
}): ReactNode {
  const { kit, kind } = props
  const title = kit.t(props.title)
  const items = props.items.filter((item) => item !== null).map(kit.text.plain)
  if (items.length === 0) return null
  return (
    <div className="dsh-recall-group">
      <h4>{title}</h4>
      <ul aria-label={title} data-kind={kind} tabIndex={items.length > ITEMS_IN_VIEW ? 0 : undefined}>
        {items.map((item, index) => (
          <li key={index} title={item}>
            <bdi>{item}</bdi>
          </li>
        ))}
      </ul>
    </div>
  )
}
