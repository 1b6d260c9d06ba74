/**
 * Puts on the page of real DSH 0.2.1 the shapes that later versions have, which we can read and not run.
 * Pass it as `prepare` to `useBrowser`, or to the function that it gives.
 */
import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import type { Page } from 'playwright-core'
import { hookPlugin } from './plugin-hook.ts'

export async function laterPage(page: Page) {
  await hookPlugin(page, withLaterShapes)
  await runOnReact19(page)
}

/** It runs in the page, and gives tests `window.later`. */
function withLaterShapes(factory, require) {
  const plugin = factory(require)
  const later = (window.later = { reactVersion: require('react').version })

  /** After 0.2.1-rc.2: a quote is an atom of the editor, as a chip is, but it is listed apart from the chips. */
  function quotes({ conversation, sessions }) {
    const { input: hub } = conversation
    const shellFor = hub.shellFor.bind(hub)
    const isQuote = ({ source }) => source === 'quote'
    hub.shellFor = (binding) => {
      const shell = shellFor(binding)
      if (Object.hasOwn(shell, 'compose')) return shell
      const shipped = Object.getPrototypeOf(shell)
      shell.compose = () => {
        const state = shipped.compose.call(shell)
        return { ...state, occurrences: state.occurrences.filter((chip) => !isQuote(chip)) }
      }
      return Object.defineProperty(shell, 'draftSnapshot', {
        get() {
          const snapshot = Reflect.get(shipped, 'draftSnapshot', shell)
          return { ...snapshot, quotes: snapshot.references.filter(isQuote) }
        },
      })
    }
    later.quote = (sessionId, text) => {
      const input = hub.for(sessions.scope(sessionId))
      const quote = { source: 'quote', ref: text, label: 'Quote', clipboardText: `> ${text}` }
      input.insertReference(quote, input.actions.captureInsertion())
    }
  }

  /** After 0.2.2-rc.3: the assembler holds the window only while a view retains it. */
  function retention({ uiConversation, sessions }) {
    const bindingOf = uiConversation.binding.bind(uiConversation)
    uiConversation.binding = (source) => {
      const bound = bindingOf(source)
      const shipped = Object.getPrototypeOf(bound.assembler)
      // DSH's own body is unread. This one takes the window past anyone who has wrapped `replaceWindow`.
      shipped.rebuildRegistry = function (entries = this.sortedInputs(), hasMore = this.hasMore) {
        this.resetViewBuilders()
        return shipped.replaceWindow.call(this, entries, hasMore)
      }
      return bound
    }
    /** Gives how many events the assembler then holds. */
    later.retain = (sessionId, isRetained) => {
      const bound = bindingOf(sessionId)
      const { entries, hasMore, revision } = sessions.binding(sessionId).eventSource.getSnapshot()
      bound.revision = revision
      if (isRetained) delete bound.accept
      else bound.accept = () => undefined
      bound.assembler.rebuildRegistry(isRetained ? entries : [], isRetained && hasMore)
      bound.flush()
      return bound.assembler.inputs.size
    }
    later.heldEvents = (sessionId) => bindingOf(sessionId).assembler.inputs.size
  }

  /** After 0.2.2-rc.5: a compaction's summary opens in the sidebar. */
  function summaryTabs({ sidebarRight, sidebarRightTabs }) {
    const patterns = ['dsh-resource://compaction/**']
    sidebarRightTabs.register({ id: 'compaction', kind: 'compaction', patterns, title: () => 'Summary' })
    later.openSummary = (sessionId, seq) =>
      sidebarRight.openResource(`dsh-resource://compaction/${sessionId}/${seq}`)
  }

  let isReshaped = false
  return {
    ...plugin,
    apply(ctx) {
      if (!isReshaped) {
        ctx.root.inject(['conversation', 'sessions'], (scope) => quotes(scope))
        ctx.root.inject(['uiConversation', 'sessions'], (scope) => retention(scope))
        ctx.root.inject(['sidebarRight', 'sidebarRightTabs'], (scope) => summaryTabs(scope))
      }
      isReshaped = true
      plugin.apply(ctx)
    },
  }
}

/** Each module of React 19 by its name, as its package and its file there. */
const REACT_19 = {
  react: ['react', 'react'],
  'react-jsx-runtime': ['react', 'react-jsx-runtime'],
  scheduler: ['scheduler', 'scheduler'],
  'react-dom': ['react-dom', 'react-dom'],
  client: ['react-dom', 'react-dom-client'],
}

/** In DSH's bundle, the function that makes a module of React 18 follows that module's licence. */
const REACT_18_MODULE =
  /\* (react|react-jsx-runtime|react-dom)\.production\.min\.js[^/]+\/var [\w$]+;function [\w$]+\(\)\{/g

/**
 * A closed menu of DSH 0.2.1 sets its state each time it is drawn, and the sidebar draws its menus again for every event.
 * React 19, unlike 18, takes 50 of those in one burst for an endless loop, and throws. This is the call that sets it.
 */
const CLOSED_MENU_RESET =
  /(?<=\{)[\w$]+\(null\),(?=[\w$]+\.current=null;return\}const [\w$]+=[\w$]+\(document\))/

/** After 0.2.3-alpha.2. DSH's own components run on it too. */
async function runOnReact19(page: Page) {
  const { resolve } = createRequire(import.meta.url)
  let script = 'const react19 = {};'
  for (const [name, [from, file]] of Object.entries(REACT_19)) {
    const source = await readFile(
      join(dirname(resolve(`${from}/package.json`)), `cjs/${file}.production.js`),
      'utf8',
    )
    script += `((exports, require) => {${source}\n})(react19['${name}'] = {}, (name) => react19[name]);`
  }
  // React 18 has `createRoot` in react-dom, and DSH's bundle takes it from there.
  script += `Object.assign(react19['react-dom'], react19.client);`
  await page.route('**/assets/index-*.js', async (route) => {
    const response = await route.fetch()
    const bundle = (await response.text())
      .replace(REACT_18_MODULE, "$&return react19['$1'];")
      .replace(CLOSED_MENU_RESET, '')
    await route.fulfill({ response, body: script + bundle })
  })
}
