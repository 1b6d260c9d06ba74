/** Runs in the exported page, where it is written as its own source text: it may use nothing from outside itself. */
export function runTimeline(): void {
  const nav = document.querySelector('nav')
  if (!nav) return
  const find = <Found extends Element>(selector: string): Found => nav.querySelector(selector) as Found
  const slider = find<HTMLInputElement>('[type=range]')
  const showRemoved = find<HTMLInputElement>('[type=checkbox]')
  const moments = String(slider.dataset.moments).split(' ').map(Number)
  const marks = Array.from(document.querySelectorAll<HTMLElement>('[data-seq]'), (element) => ({
    element,
    from: Number(element.dataset.seq),
    until: Number(element.dataset.until ?? Infinity),
    isSent: element.matches('.entry:not([data-unsent])'),
  }))

  const show = (): void => {
    const index = slider.valueAsNumber
    const at = moments[index] ?? 0
    let sent = 0
    for (const { element, from, until, isSent } of marks) {
      element.classList.toggle('later', at < from)
      element.classList.toggle('gone', until <= at)
      element.classList.toggle('now', from === at)
      if (isSent && from <= at && at < until) sent++
    }
    const sees = index === moments.length - 1 ? 'Now the model sees' : `At seq ${at} the model saw`
    const text = `${sees} ${sent} message${sent === 1 ? '' : 's'}`
    find('output').textContent = text
    slider.setAttribute('aria-valuetext', text)
    find('.cursor').setAttribute('x', `${(100 * (index + 0.5)) / moments.length}%`)
    document.body.classList.toggle('show-removed', showRemoved.checked)
  }

  const moveTo = (index: number): void => {
    slider.valueAsNumber = index
    show()
    document.querySelector('.entry.now')?.scrollIntoView({ block: 'nearest' })
  }

  // The slider is for the keyboard and for screen readers. Its own thumb would not line up with the ticks.
  const track = find<HTMLElement>('.track')
  const follow = ({ clientX }: PointerEvent): void => {
    const { left, width } = track.getBoundingClientRect()
    moveTo(Math.floor(((clientX - left) / width) * moments.length))
  }
  track.addEventListener('pointerdown', (event) => {
    track.setPointerCapture(event.pointerId)
    follow(event)
  })
  track.addEventListener('pointermove', (event) => {
    if (track.hasPointerCapture(event.pointerId)) follow(event)
  })
  slider.addEventListener('input', () => moveTo(slider.valueAsNumber))
  showRemoved.addEventListener('change', show)
  for (const button of nav.querySelectorAll('button'))
    button.addEventListener('click', () => moveTo(slider.valueAsNumber + Number(button.dataset.step)))
  nav.hidden = false
  show()
}
