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
  let hits: Element[] = []
  let index = -1

  const pattern = (): RegExp => new RegExp(input.value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi')
  const bodyOf = (article: Element): Element => article.lastElementChild ?? article

  /** A match may run over several nodes, as when a word of it is bold. */
  const rangesIn = (body: Element): Range[] => {
    const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT)
    let node = walker.nextNode() as Text
    let start = 0
    const pointAt = (offset: number): [Text, number] => {
      for (; offset >= start + node.length; node = walker.nextNode() as Text) start += node.length
      return [node, offset - start]
    }
    return Array.from(body.textContent.matchAll(pattern()), ({ index, 0: { length } }) => {
      const range = new Range()
      range.setStart(...pointAt(index))
      const [last, offset] = pointAt(index + length - 1)
      range.setEnd(last, offset + 1)
      return range
    })
  }

  const look = (): void => {
    const within =
      document.body.className === 'model' ? document.querySelectorAll('article') : views.conversation
    const sought = pattern()
    hits = input.value
      ? Array.from(within).filter((each) => bodyOf(each).textContent.search(sought) >= 0)
      : []
    index = -1
    status.textContent = input.value && `${hits.length} found`
    CSS.highlights.clear()
  }

  const step = (by: number): void => {
    index = (index + by < 0 ? hits.length - 1 : index + by) % hits.length
    const hit = hits[index] as HTMLElement | undefined
    if (!hit) return
    reveal(hit)
    status.textContent = `${index + 1} of ${hits.length}`
    const ranges = rangesIn(bodyOf(hit))
    const highlight = new Highlight()
    for (const range of ranges) {
      highlight.add(range)
      range.startContainer.parentElement?.closest('details')?.setAttribute('open', '')
    }
    CSS.highlights.set('found', highlight)
    scrollBy(0, (ranges[0] ?? hit).getBoundingClientRect().top - innerHeight / 2)
  }

  input.addEventListener('input', () => {
    look()
    step(1)
  })
  input.addEventListener('keydown', ({ key, shiftKey, isComposing }) => {
    if (key === 'Enter' && !isComposing) step(shiftKey ? -1 : 1)
  })
  for (const button of form.querySelectorAll('button'))
    button.addEventListener('click', () => step(Number(button.dataset.step)))
  return look
}
