/** Every single fault in a sample of each event, through DSH 0.2's own steps from v0 and v2 to v4, and through our rules. */
import { expect, test } from 'vitest'
import { stamp } from '../../src/log/events.ts'
import { checkUpgrade } from '../../src/log/rules/log-rules.ts'
import { Fold } from '../../src/surface-fold/fold.ts'
import { JUNK, membersOf } from '../support/differential/mutants.ts'
import { OPENING, samplesOf } from '../support/differential/samples.ts'
import { importDsh } from '../support/dsh/judge.ts'

const catalog = (await importDsh('dsh-session-format-catalog')).createSessionFormatCatalogWithChildren([])

const headerOf = (version) => ({
  version,
  id: 's',
  createdAt: 1,
  delegationDepth: 0,
  ...(version >= 2 && { isSeeded: false }),
})

function dshUpgrades(header, events) {
  try {
    const restore = catalog.createRestore(
      { type: 'session', ...header },
      { recovery: 'strict', validation: 'current' },
    )
    for (const event of structuredClone(events)) restore.decodeRow(event)
    return Boolean(restore.finish())
  } catch {
    return false
  }
}

/** The sample with each member left out, replaced with each piece of junk, and given a new neighbour. */
function* faultsIn(sample) {
  const json = JSON.stringify(sample)
  const changes = [
    ['left out', (holder, key) => (Array.isArray(holder) ? holder.splice(key, 1) : delete holder[key])],
    [
      'with a neighbour',
      (holder, key) => (holder[Array.isArray(holder) ? holder.length : 'extra'] = holder[key]),
    ],
    ...JUNK.map((junk) => [JSON.stringify(junk), (holder, key) => (holder[key] = junk)] as const),
  ] as const
  for (const { path, key } of membersOf(sample.data, ['data'])) {
    for (const [how, change] of changes) {
      const event = JSON.parse(json)
      change(
        path.slice(0, -1).reduce((value, name) => value[name], event),
        key,
      )
      yield { name: `${sample.type} ${path.join('.')} ${how}`, event }
    }
  }
}

test.for([0, 2])('on every fault in a sample of format v%i, we agree with the upgrade', (version) => {
  const header = headerOf(version)
  const differences = []
  for (const drafts of samplesOf(version)) {
    const sound = stamp([...OPENING, ...drafts], 0, 1)
    expect([dshUpgrades(header, sound), checkUpgrade(header, sound)], JSON.stringify(drafts)).toEqual([
      true,
      [],
    ])
    for (const { name, event } of faultsIn(sound.at(-1))) {
      const events = sound.with(-1, event)
      const { upgrades } = new Fold(header, events)
      if (upgrades !== dshUpgrades(header, events)) differences.push(`${name}: we say ${upgrades}`)
    }
  }
  expect(differences).toEqual([])
})

test.for([0, 1, 2])(
  "on another format's samples in a log of format v%i, we agree with the upgrade",
  (version) => {
    const header = headerOf(version)
    const logs = [...new Set([0, 2].flatMap(samplesOf))].map((drafts) => stamp([...OPENING, ...drafts], 0, 1))
    const refusedBy = (upgrades) => logs.filter((events) => !upgrades(events)).map((events) => events.at(-1))
    const refused = refusedBy((events) => dshUpgrades(header, events))
    expect(refused).not.toEqual([])
    expect(refusedBy((events) => new Fold(header, events).upgrades)).toEqual(refused)
  },
)
