/** The searchable tree. The arrow keys move through it, also from the search field. */
import { useEffect, type KeyboardEvent, type ReactNode } from 'react'
import { Input } from '../../dsh/components.tsx'
import { SearchIcon } from '../../dsh/icons.ts'
import type { Kit } from '../../state/kit.ts'
import type { Row } from './rows.ts'
import { optionId, TreeRow } from './tree-row.tsx'

interface Props {
  readonly kit: Kit
  readonly rows: readonly Row[]
  readonly selectedId: string | undefined
  readonly search: string
  readonly onSearch: (search: string) => void
  readonly onSelect: (messageId: string) => void
  /** A click or Enter. On a narrow screen, the attempt then takes the place of the tree. */
  readonly onOpen: (messageId: string) => void
}

const LIST_ID = 'dsh-recall-tree-list'

export function TreeList({
  kit: { t },
  rows,
  selectedId,
  search,
  onSearch,
  onSelect,
  onOpen,
}: Props): ReactNode {
  const active = selectedId && optionId(selectedId)
  useEffect(() => {
    if (active) document.getElementById(active)?.scrollIntoView({ block: 'nearest' })
  }, [active, rows])

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return
    const at = rows.findIndex(({ prompt }) => prompt.messageId === selectedId)
    const edges = event.target instanceof HTMLInputElement ? {} : { Home: 0, End: rows.length - 1 }
    const moves: Partial<Record<string, number>> = { ArrowUp: at - 1, ArrowDown: at + 1, Enter: at, ...edges }
    const to = moves[event.key]
    if (to === undefined) return
    event.preventDefault()
    const messageId = rows[to]?.prompt.messageId
    if (messageId !== undefined) (event.key === 'Enter' ? onOpen : onSelect)(messageId)
  }
  // On a touch screen, the search field would bring up a keyboard over the tree.
  const autofocus = { 'data-modal-autofocus': '' }
  const isTouch = matchMedia('(pointer: coarse)').matches
  return (
    <div className="dsh-recall-tree-list" onKeyDown={onKeyDown}>
      <Input
        icon={<SearchIcon />}
        aria-label={t('tree.search')}
        aria-controls={LIST_ID}
        aria-activedescendant={active}
        placeholder={t('tree.search')}
        value={search}
        onChange={({ target }) => onSearch(target.value)}
        {...(!isTouch && autofocus)}
      />
      <ol
        id={LIST_ID}
        role="listbox"
        aria-label={t('attempts.list')}
        aria-activedescendant={active}
        tabIndex={0}
        {...(isTouch && autofocus)}
      >
        {rows.map((row) => (
          <TreeRow
            key={row.prompt.messageId}
            t={t}
            row={row}
            isSelected={row.prompt.messageId === selectedId}
            onSelect={onOpen}
          />
        ))}
      </ol>
    </div>
  )
}
