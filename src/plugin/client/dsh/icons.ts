/** DSH's own icons, which 0.2 has renamed. */
import * as primitives from '@deepseek-ai/dsh-client-ui-primitives'
import type { FunctionComponent } from 'react'

function icon(name: string, earlySize: number): FunctionComponent {
  const icons = primitives as never as Partial<Record<string, FunctionComponent>>
  return icons[`Icon${name}OutlineRegular`] ?? icons[`Icon${name}Outline${earlySize}`] ?? (() => null)
}

export const EditIcon = icon('Edit', 16)
export const RegenerateIcon = icon('Refresh', 16)
export const PreviousIcon = icon('ChevronLeft', 14)
export const NextIcon = icon('ChevronRight', 14)
