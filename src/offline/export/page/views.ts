/** Runs in the exported page, where it is written as its own source text: it may use nothing from outside itself. */

/** All numbers are seqs. */
export interface PageData {
  /** Those at which the model's history changed, ascending. */
  readonly moments: readonly number[]
  /** In the order of the model's history. */
  readonly stays: readonly (readonly [
    entry: number,
    from: number,
    until: number | null,
    isSent: boolean,
    omits?: string,
  ])[]
  /** In reading order. The prompt is -1 before the first, and wherever the page has no attempts. */
  readonly passages: readonly (readonly [seq: number, prompt: number])[]
  readonly branches: readonly (readonly [seq: number, parent: number, isDefault: boolean])[]
}

export interface Views {
  readonly article: (seq: number) => HTMLElement | undefined
  /** Those of every attempt. */
  readonly conversation: readonly HTMLElement[]
  readonly siblingsOf: (prompt: number) => number[]
  /** Shows the conversation, by way of the attempts that lead to this message. False if it is in none. */
  readonly showConversation: (seq?: number) => boolean
  /** Shows the model's history just after this event, and gives what changed last. */
  readonly showMoment: (at: number) => HTMLElement | undefined
}

export function makeViews({ moments, stays, passages, branches }: PageData): Views {
  const find = (selector: string): HTMLElement => document.querySelector(selector) as HTMLElement
  const articles = new Map(
    Array.from(document.querySelectorAll('article'), (each) => [Number(each.id.slice(1)), each]),
  )
  const articlesOf = (seqs: readonly number[]): HTMLElement[] =>
    seqs.flatMap((seq) => articles.get(seq) ?? [])
  const promptOf = new Map(passages)
  const parentOf = new Map(branches.map(([seq, parent]) => [seq, parent]))
  const indexOf = new Map(moments.map((seq, index) => [seq, index]))

  const droppables = Array.from(document.querySelectorAll<HTMLElement>('[data-part]'))
  const offloads = Array.from(document.querySelectorAll<HTMLElement>('[data-from]'))

  /** `omitted` has what was dropped of an article at the moment that is shown. */
  const show = (view: string, shown: readonly HTMLElement[], omitted = new Map<unknown, string>()): void => {
    for (const part of droppables) {
      const names = omitted.get(part.closest('article'))?.split(',') ?? []
      const isOmitted = names.includes(part.dataset.part ?? '')
      part.firstElementChild?.toggleAttribute('hidden', isOmitted)
      part.lastElementChild?.toggleAttribute('hidden', !isOmitted)
    }
    document.body.className = view
    for (const tab of document.querySelectorAll<HTMLElement>('[data-view]'))
      tab.ariaCurrent = tab.dataset.view === view ? 'page' : null
    const list = find('#articles')
    const kept = new Set<Element>(shown)
    for (const child of Array.from(list.children)) if (!kept.has(child)) child.remove()
    // What stays in its place is not touched, so it keeps the focus and is not laid out again.
    let next = list.firstElementChild
    for (const article of shown) {
      article.hidden = false
      if (article === next) next = article.nextElementSibling
      else list.insertBefore(article, next)
    }
  }

  const showConversation = (seq = -1): boolean => {
    const next = new Map(
      branches.filter(([, , isDefault]) => isDefault).map(([seq, parent]) => [parent, seq]),
    )
    for (let at = promptOf.get(seq); at !== undefined && parentOf.has(at); at = parentOf.get(at))
      next.set(parentOf.get(at) as number, at)
    const path = new Set([-1])
    for (const prompt of path) path.add(next.get(prompt) ?? -1)
    const shown = passages.filter(([, prompt]) => path.has(prompt)).sort((a, b) => a[1] - b[1])
    show('conversation', articlesOf(shown.map(([seq]) => seq)))
    for (const mark of offloads) mark.hidden = true
    return promptOf.has(seq)
  }

  const showMoment = (at: number): HTMLElement | undefined => {
    const index = Math.max(
      0,
      moments.findLastIndex((seq) => seq <= at),
    )
    const moment = moments[index] ?? 0
    const had = stays.filter(([, from, until]) => from <= moment && moment < (until ?? Infinity))
    const omitted = new Map(had.map(([entry, , , , omits = '']) => [articles.get(entry), omits]))
    show('model', articlesOf(had.map(([entry]) => entry)), omitted)
    for (const mark of offloads) mark.hidden = moment < Number(mark.dataset.from)

    const sent = had.filter(([, , , isSent]) => isSent)
    const when = index === moments.length - 1 ? 'At the end' : `After #${moment}`
    const text = `${when}, the model had ${sent.length} message${sent.length === 1 ? '' : 's'}`
    find('.steps output').textContent = text
    find('path.held').setAttribute(
      'd',
      sent.map(([entry, from]) => `M${indexOf.get(entry) ?? indexOf.get(from)} 0h1v40h-1z`).join(''),
    )
    Object.assign(find('[type=range]'), { value: index, ariaValueText: text })
    return articles.get(moment)
  }

  return {
    article: (seq) => articles.get(seq),
    conversation: articlesOf(passages.map(([seq]) => seq)),
    siblingsOf: (prompt) =>
      branches.filter(([, parent]) => parent === parentOf.get(prompt)).map(([seq]) => seq),
    showConversation,
    showMoment,
  }
}
