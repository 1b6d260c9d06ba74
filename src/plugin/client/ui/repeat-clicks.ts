const EVENTS = ['mousedown', 'click', 'dblclick'] as const

/**
 * Call it when a click has changed what lies under the pointer. The rest of a double click would
 * land there, so it is dropped. The next click that stands by itself ends this.
 */
export function dropRepeatClicks(): void {
  for (const type of EVENTS) window.addEventListener(type, onMouse, true)
}

function onMouse(event: MouseEvent): void {
  if (event.detail > 1) {
    event.preventDefault()
    event.stopImmediatePropagation()
  } else if (event.type === 'mousedown') {
    for (const type of EVENTS) window.removeEventListener(type, onMouse, true)
  }
}
