/** DSH's page in the versions that cannot be installed here, written from their source. */
import { memo, useId } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import { vi } from 'vitest'
import { createComposer, createReader } from './composer-double.ts'
import { Tooltip } from './primitives-double.tsx'
import { createUiConversation, RowBuilder, rowDefinition } from './registries-double.ts'

export const VERSIONS = {
  '0.1.2': { drafts: 'images', readsBy: 'id', descriptions: 'string' },
  '0.2.0': { drafts: 'attachments', readsBy: 'id', descriptions: 'function' },
  '0.2.2': { drafts: 'attachments', readsBy: 'reference', descriptions: 'function' },
}

export const ROWS = 'conversation.chat.node'
export const DOCK = 'conversation.input.dock'

function IconActions({ t, extraActions }) {
  return (
    <div id={useId() && 'actions'}>
      <time />
      <Tooltip>
        <button aria-label={t('copy')} />
      </Tooltip>
      {extraActions}
    </div>
  )
}

const Bubble = ({ text, renderFactorySlot, actions }) => [renderFactorySlot(text), actions(text)].map(keyed)
const keyed = (child, key) => <div key={key}>{child}</div>

const UserRow = memo(({ node, renderFactorySlot, t }) => (
  <Bubble
    text={node.data.content[0].text}
    renderFactorySlot={renderFactorySlot}
    actions={() => <IconActions t={t} />}
  />
))

const showing =
  (key) =>
  ({ useProjection }) => <output>{JSON.stringify(useProjection(key))}</output>

function chatKind({ type, surfaceOp }) {
  if (type === 'user/message') return surfaceOp === 'append' && 'user'
  return { 'turn/start': 'turn-process', 'assistant/message': 'assistant-step', 'turn/end': 'turn-tail' }[
    type
  ]
}
const chatOffset = (kind) => ({ 'turn-process': -0.1, 'turn-tail': 0.1 })[kind] ?? 0
const trajectoryKind = ({ type }) => ({ 'step/start': 'assistant', 'request/header': 'request-header' })[type]

function createSlots(declared) {
  const entries = []
  const listeners = new Set<() => void>()
  return {
    listeners,
    entries: (slot) => entries.filter(({ name }) => name === slot),
    subscribe: (_slot, listener) => (listeners.add(listener), () => listeners.delete(listener)),
    register({ name, locale, ...options }, component) {
      if (!declared.includes(name)) throw new Error(`slot "${name}" is not declared`)
      const entry = { name, locale, options, component }
      entries.push(entry)
      listeners.forEach((listener) => listener())
      return () => entries.splice(entries.indexOf(entry), 1)
    },
  }
}

export function createPage(version: keyof typeof VERSIONS, { without = [] as string[] } = {}) {
  const traits = VERSIONS[version]
  const declared = [ROWS, DOCK, 'conversation.view', 'shell.overlay'].filter(
    (slot) => !without.includes(slot),
  )
  const slots = createSlots(declared)
  const ui = createUiConversation()
  const composer = createComposer(traits)
  const status = { running: false, subagent: null, hasMore: false, loadingOlder: false }
  const session = { getSnapshot: () => status, readAttachment: createReader(traits) }
  const dictionaries = new Map([['chat', { en: { copy: 'Copy' } }]])
  const commands = new Map([
    ['model', { description: traits.descriptions === 'string' ? 'Model' : () => 'Model' }],
  ])
  const styles = new Set()
  const disposers = []

  const claim = (map, key, value) => {
    if (map.has(key)) throw new Error(`${key} is taken`)
    map.set(key, value)
    return () => map.delete(key)
  }
  const bind = (namespace) => (key, params) =>
    (dictionaries.get(namespace)?.en[key] ?? key).replace(/\{(\w+)\}/g, (_, name) => params[name])
  const services = {
    uiConversation: ui,
    conversation: composer.service,
    commandUi: {
      live: { contributions: commands },
      register: (command) => claim(commands, command.name, command),
    },
  }
  for (const name of without) delete services[name]
  const ctx = {
    slots: { ...slots, inject: (slot, fill) => declared.includes(slot) && ctx.effect(fill) },
    locale: { bind, register: (namespace, words) => claim(dictionaries, namespace, words) },
    sessions: { binding: () => ({ session }), scope: () => ({}) },
    get: (name) => services[name],
    inject: (names, setUp) => names.every((name) => name in services) && setUp(ctx),
    effect: (setUp) => disposers.push(setUp()),
  }
  vi.stubGlobal('document', {
    head: { append: (style) => styles.add(style) },
    createElement: () => ({
      dataset: {},
      remove() {
        styles.delete(this)
      },
    }),
    querySelector: () => ({ focus: () => (composer.focused = true) }),
  })

  /** DSH's chat and trajectory are plugins too, and may load after ours. */
  function loadViews(userRow = UserRow) {
    for (const key of ['user', 'steering']) slots.register({ name: ROWS, key, locale: 'chat' }, userRow)
    slots.register({ name: DOCK, id: 'todo' }, showing('todos'))
    slots.register({ name: 'conversation.view', id: 'chat' }, showing('turnOutline'))
    ui.events.register(rowDefinition('chat', chatKind, chatOffset))
    ui.events.register(rowDefinition('trajectory', trajectoryKind))
    for (const target of ['chat', 'trajectory']) ui.views.register({ target, create: () => new RowBuilder() })
  }

  /** Another plugin is given every style that names no owner as it loads, and takes them along as it goes. */
  function switchOnAndOff(plugin) {
    for (const { dataset } of styles) dataset.plugin ??= plugin
    for (const style of styles) if (style.dataset.plugin === plugin) style.remove()
  }

  /** The markup of a slot, or of one cell in it. */
  function render(slot, { cell, projections = {}, ...owner } = {}) {
    const entries = slots.entries(slot).filter(({ options }) => !cell || (options.key ?? options.id) === cell)
    const props = {
      sessionId: 'A',
      useSession: (select) => select(status),
      useProjection: (key) => projections[key],
      renderFactorySlot: (text) => text,
      ...owner,
    }
    const draw = ({ component: Entry, locale }) => renderToStaticMarkup(<Entry {...props} t={bind(locale)} />)
    return entries.map(draw).join('')
  }

  const rows = (sessionId = 'A', target = 'chat') => ui.snapshot(sessionId, target).rows()
  const unload = () =>
    disposers
      .splice(0)
      .toReversed()
      .forEach((dispose) => dispose())
  const parts = { ctx, slots, ui, composer, status, commands, dictionaries, styles }
  return { ...parts, loadViews, render, rows, unload, switchOnAndOff }
}
