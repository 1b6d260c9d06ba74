/** Runs in the exported page, where it is written as its own source text: it may use nothing from outside itself. */
import type { PageData, Views } from './views.ts'

/**
 * The address is the page's only state: `#m52` is a message in the conversation, and `#at=52` is what the model had
 * then. So links, reloading and the Back button all go one way.
 */
export function runPage(
  makeViews: (data: PageData) => Views,
  startSearch: (views: Views, reveal: (article: HTMLElement) => void) => () => void,
): void {
  const find = <Found extends HTMLElement>(selector: string): Found =>
    document.querySelector(selector) as Found
  const data: PageData = JSON.parse(find('#data').textContent)
  // The file holds each image once, however many messages have it.
  const sources = new Map<string | undefined, string>()
  for (const image of document.images) {
    if (image.hasAttribute('src')) sources.set(image.dataset.image, image.src)
    else image.src = sources.get(image.dataset.image) ?? ''
  }
  const views = makeViews(data)
  const slider = find<HTMLInputElement>('[type=range]')
  let marked: HTMLElement | undefined

  /** Scrolling to an article is exact only if all that will then be on the screen has its true height. */
  const layOutAround = (article: Element): void => {
    const all = Array.from(find('#articles').children)
    const at = all.indexOf(article)
    for (const near of all.slice(Math.max(0, at - 25), at + 25)) near.classList.add('near')
  }
  const mark = (article: HTMLElement | undefined): void => {
    marked?.classList.remove('marked')
    marked = article
    marked?.classList.add('marked')
    if (marked) layOutAround(marked)
  }
  const show = (hash = location.hash): void => {
    const [, kind, digits] = /^#(m|at=)(\d+)$/.exec(hash) ?? []
    const seq = Number(digits)
    const isMessage = kind !== 'at=' && views.showConversation(seq)
    // The system prompt, for one, is only in the model's history.
    mark(isMessage ? views.article(seq) : (kind && views.showMoment(seq)) || undefined)
    find<HTMLAnchorElement>('[data-view=conversation]').hash =
      marked && views.conversation.includes(marked) ? marked.id : ''
  }
  /** A link to a result or a call is meant for what is in it. A reply's thinking stays folded. */
  const unfold = (): void => {
    for (const fold of marked?.querySelectorAll('.body details') ?? [])
      if (!fold.matches('.assistant details:has(> .prose)')) fold.setAttribute('open', '')
  }
  const arrive = (hash?: string): void => {
    show(hash)
    searchAgain()
    if (location.hash === `#${marked?.id}` && !hash) unfold()
    if (marked) marked.scrollIntoView()
    else scrollTo(0, 0)
  }
  // The browser would restore the place in a view that is no longer there.
  history.scrollRestoration = 'manual'
  const keepPlace = (): void => {
    const first = Array.from(find('#articles').children).find(
      (each) => each.getBoundingClientRect().bottom > 0,
    )
    history.replaceState(first && { id: first.id, top: first.getBoundingClientRect().top }, '')
  }
  const resume = (): void => {
    arrive()
    const first = document.getElementById(history.state?.id)
    if (!first) return
    layOutAround(first)
    scrollBy(0, first.getBoundingClientRect().top - history.state.top)
  }
  const searchAgain = startSearch(views, (article) => {
    if (document.body.className === 'model') return mark(article)
    history.replaceState(null, '', `#${article.id}`)
    show()
  })

  /** Switches attempts, and scrolls so that the new attempt's arrows are where the clicked ones were. */
  const switchAttempt = (link: HTMLAnchorElement, from: HTMLElement): void => {
    const { top } = from.getBoundingClientRect()
    link.closest('details')?.removeAttribute('open')
    document.body.style.minHeight = `${scrollY + innerHeight}px`
    show()
    scrollBy(0, (marked?.getBoundingClientRect().top ?? top) - top)
    const same = marked?.querySelector<HTMLElement>(`[rel="${link.rel}"][href]`)
    ;(same ?? marked?.querySelector<HTMLElement>('.attempts summary'))?.focus({ preventScroll: true })
  }
  const listAttempts = (article: HTMLElement): void => {
    const items = views.siblingsOf(Number(article.id.slice(1))).map((seq) => {
      const textOf = (selector: string): string =>
        views.article(seq)?.querySelector(selector)?.textContent ?? ''
      const item = document.createElement('li')
      const textContent = `${textOf('time')} · ${textOf('.length')} · ${textOf('.body').slice(0, 100)}`
      item.append(Object.assign(document.createElement('a'), { href: `#m${seq}`, textContent }))
      return item
    })
    article.querySelector('.attempts ol')?.replaceChildren(...items)
  }

  document.addEventListener('click', (event) => {
    const target = event.target as HTMLElement
    if (target.matches('img')) target.classList.toggle('large')
    const attempt = target.closest('.attempts')?.closest('article')
    if (attempt && target.matches('summary')) listAttempts(attempt)
    const link = target.closest<HTMLAnchorElement>('a[href^="#"], a[data-view]')
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return
    event.preventDefault()
    keepPlace()
    history.pushState(null, '', link.hash || '#')
    if (attempt) return switchAttempt(link, attempt)
    arrive()
    // The keyboard goes on from where the link led. The link itself may no longer be in the page.
    if (!marked || link.closest('nav')) return
    marked.tabIndex = -1
    marked.focus({ preventScroll: true })
  })
  addEventListener('scrollend', keepPlace)
  addEventListener('popstate', resume)

  // Moving on the timeline replaces the address and adds no history entry, so Back leaves the timeline at once.
  // Browsers limit how often that may be done, so during a drag it waits for the end.
  const moment = (): string => `#at=${data.moments[slider.valueAsNumber]}`
  slider.addEventListener('input', () => arrive(moment()))
  slider.addEventListener('change', () => history.replaceState(null, '', moment()))
  for (const button of document.querySelectorAll<HTMLElement>('.steps button')) {
    button.addEventListener('click', () => {
      slider.valueAsNumber += Number(button.dataset.step)
      history.replaceState(null, '', moment())
      arrive()
    })
  }

  find('nav').hidden = false
  slider.style.setProperty('--moments', String(data.moments.length))
  resume()
}
