/** Lets a test stand between DSH's page and the plugin, without a change to either. */
import type { Page } from 'playwright-core'

/**
 * `hook` runs in the page, so it can use nothing of the file that it is written in. It gets the plugin's factory and
 * DSH's `require`, and gives what DSH takes for the plugin's exports.
 */
export function hookPlugin(page: Page, hook: (factory, require) => object) {
  return page.addInitScript(`(${install.toString()})(${hook.toString()})`)
}

/** DSH defines its loader in the page's head, and swaps the loader's `load` once it has booted. */
function install(hook) {
  let loader
  const hooked = (module) =>
    module.id === 'dsh-recall-kit'
      ? { ...module, factory: (require) => hook(module.factory, require) }
      : module
  Object.defineProperty(window, '__ModuleLoader__', {
    get: () => loader,
    set(defined) {
      let { load } = defined
      loader = Object.defineProperty(defined, 'load', {
        get: () => (module) => load.call(loader, hooked(module)),
        set(swapped) {
          load = swapped
        },
      })
    },
  })
}
