/** Runs in the exported page, where it is written as its own source text: it may use nothing from outside itself. */
import type { Views } from './views.ts'

/**
 * Unlike the browser's own search, this one also looks in other attempts. `reveal` brings an article into the page.
 * The result is to be called when the view has changed.
 */
export function startSearch(views: Views, reveal: (article: HTMLElement) => void): () => void {
  const form = document.querySelector('search') as HTMLElement
  const input = form.querySelector('input') as HTMLInputElement
  const status = form.querySelector('output') as HTMLElement
  /** A single output may have a million matches. This many on each side of the current one get colour. */
  const MOST_COLOURED = 300
  /** The articles that match, each with the number of matches in all before it. */
  let hits: { article: HTMLElement; before: number }[] = []
  let total = 0
  let index = -1
  let current: Range | undefined

  const isModel = (): boolean => document.body.className === 'model'
  const pattern = (): RegExp => new RegExp(input.value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi')
  const bodyOf = (article: Element): Element => article.lastElementChild ?? article
  /** What this view never shows. An article of another attempt is not in the page, so its style cannot tell. */
  const unseen = (): string => `[hidden], mphantom, ${isModel() ? '.for-people' : '.for-model'}`

  const nodesIn = (body: Element): Text[] => {
    const selector = unseen()
    const walker = document.createTreeWalker(body, NodeFilter.SHOW_ALL, (node) => {
      if (node instanceof Text) return NodeFilter.FILTER_ACCEPT
      return (node as Element).matches(selector) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP
    })
    const nodes: Text[] = []
    while (walker.nextNode()) nodes.push(walker.currentNode as Text)
    return nodes
  }
  const textOf = (nodes: readonly Text[]): string => nodes.map(({ data }) => data).join('')

  /** Of the matches numbered from `first` to before `end`. One may run over several nodes, as when a word is bold. */
  const rangesIn = (body: Element, first: number, end: number): Range[] => {
    const nodes = nodesIn(body)
    let [at, start] = [0, 0]
    const pointAt = (offset: number): [Text, number] => {
      for (; offset >= start + (nodes[at] as Text).length; at++) start += (nodes[at] as Text).length
      return [nodes[at] as Text, offset - start]
    }
    const matches = Array.from(textOf(nodes).matchAll(pattern()), (match) => match.index)
    return matches.slice(first, end).map((offset) => {
      const range = new Range()
      range.setStart(...pointAt(offset))
      const [last, lastOffset] = pointAt(offset + input.value.length - 1)
      range.setEnd(last, lastOffset + 1)
      return range
    })
  }

  const look = (): void => {
    const within = isModel() ? document.querySelectorAll('article') : views.conversation
    const [sought, selector] = [pattern(), unseen()]
    ;[hits, total, index, current] = [[], 0, -1, undefined]
    for (const article of input.value ? within : []) {
      const body = bodyOf(article)
      const text = body.querySelector(selector) ? textOf(nodesIn(body)) : body.textContent
      const count = text.match(sought)?.length
      if (count) hits.push({ article, before: total })
      total += count ?? 0
    }
    status.textContent = input.value && `${total} found`
    CSS.highlights.clear()
  }

  const step = (by: number): void => {
    if (total === 0) return
    index = (index + by < 0 ? total - 1 : index + by) % total
    const { article, before } = hits.findLast((hit) => hit.before <= index) as (typeof hits)[number]
    reveal(article)
    status.textContent = `${index + 1} of ${total}`
    const first = Math.max(0, index - before - MOST_COLOURED)
    const ranges = rangesIn(bodyOf(article), first, index - before + MOST_COLOURED)
    current = ranges[index - before - first] as Range
    CSS.highlights.set('found', new Highlight(...ranges))
    CSS.highlights.set('current', new Highlight(current))
    const parent = current.startContainer.parentElement as HTMLElement
    parent.closest('details')?.setAttribute('open', '')
    // A wide table or formula scrolls by itself.
    if (parent.closest('.wide')) parent.scrollIntoView({ inline: 'nearest' })
    scrollBy(0, current.getBoundingClientRect().top - innerHeight / 2)
  }

  /** As in the browser's own search, the keyboard then goes on from the match. */
  const leave = (): void => {
    const parent = current?.startContainer.parentElement
    const place = parent?.closest<HTMLElement>('a[href], summary') ?? parent
    if (place && place.tabIndex < 0) place.tabIndex = -1
    place?.focus({ preventScroll: true })
  }

  input.addEventListener('input', () => {
    look()
    step(1)
  })
  input.addEventListener('keydown', (event) => {
    if (event.isComposing) return
    if (event.key === 'Enter') step(event.shiftKey ? -1 : 1)
    if (event.key !== 'Escape' || !current) return
    // The browser would empty the box.
    event.preventDefault()
    leave()
  })
  for (const button of form.querySelectorAll('button'))
    button.addEventListener('click', () => step(Number(button.dataset.step)))
  return look
}
