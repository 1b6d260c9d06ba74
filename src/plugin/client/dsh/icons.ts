/** DSH's own icons, which 0.2 has renamed. */
import type { FunctionComponent } from 'react'
import { guarded } from './guard.tsx'

/** `sign` stands in for an icon that is gone, so that its button can still be seen. */
function icon(name: string, earlySize: number, sign = '•'): FunctionComponent {
  return guarded('icons', () => sign, [`Icon${name}OutlineRegular`, `Icon${name}Outline${earlySize}`])
}

export const EditIcon = icon('Edit', 16, '✎')
export const RegenerateIcon = icon('Refresh', 16, '↻')
export const PreviousIcon = icon('ChevronLeft', 14, '‹')
export const NextIcon = icon('ChevronRight', 14, '›')
export const MoreIcon = icon('Ellipsis', 16, '…')
export const BranchIcon = icon('Branch', 16)
export const ChangesIcon = icon('Code', 16)
export const SearchIcon = icon('Search', 16)
export const AttachIcon = icon('Paperclip', 16, '+')
export const CloseIcon = icon('Close', 16, '×')
