/** Keeps a failure of one seam's components from spreading. DSH would answer it by retiring the whole slot entry. */
import * as primitives from '@deepseek-ai/dsh-client-ui-primitives'
import { Component, type FunctionComponent, type ReactNode } from 'react'
import { SEAMS, seamFailed, seamWorked, setSeamState, type SeamName, type SeamWith } from './seams.ts'

interface Props {
  readonly seam: SeamName
  /** What is drawn once the children have thrown. */
  readonly fallback?: ReactNode
  readonly children: ReactNode
}

export class Guard extends Component<Props, { hasFailed: boolean }> {
  override state = { hasFailed: false }

  static getDerivedStateFromError(): { hasFailed: boolean } {
    return { hasFailed: true }
  }

  override componentDidMount(): void {
    if (!this.state.hasFailed) seamWorked(this.props.seam)
  }

  override componentDidCatch(error: unknown): void {
    seamFailed(this.props.seam, error)
  }

  override render(): ReactNode {
    return this.state.hasFailed ? this.props.fallback : <Inside>{this.props.children}</Inside>
  }
}

/** If a direct child is no component at all, React blames the boundary itself, which then cannot catch that. */
function Inside({ children }: { children: ReactNode }): ReactNode {
  return children
}

/** One of DSH's shared components, or `Fallback` if it is missing or throws. The first of `names` that exists is used. */
export function guarded<Own extends object>(
  seam: SeamWith<'component'>,
  Fallback: FunctionComponent<Own>,
  names: readonly string[] = [SEAMS[seam].component],
): FunctionComponent<Own> {
  const shared = primitives as never as Partial<Record<string, FunctionComponent<Own>>>
  return function Guarded(props): ReactNode {
    const Shipped = names.map((name) => shared[name]).find((found) => found !== undefined)
    if (Shipped === undefined) {
      setSeamState(seam, { state: 'missing' })
      return <Fallback {...props} />
    }
    return (
      <Guard seam={seam} fallback={<Fallback {...props} />}>
        <Shipped {...props} />
      </Guard>
    )
  }
}
