/** DSH 0.2 shows a session whose agent preset it does not know, but will not continue it. */
import { members } from '../../log/json.ts'
import { show } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import { cleared } from '../edits.ts'
import type { Harm, Remedy, Surroundings, Watch } from '../harm.ts'

const SHIPPED = new Set<unknown>(['standard', 'minimal', 'ptc', 'cordis'])

const PROBLEMS = {
  absent: 'which nothing in the home declares, so DSH 0.2 will not continue it',
  legacy:
    "which lies in the home's .agent-presets, where DSH 0.2 no longer looks. Declare it in a bundle, or " +
    'remove its folder so that a repair moves the session to the default preset',
  unknown: "which is not DSH's own; DSH 0.2 continues it only where that preset is declared",
}

function problemOf(
  preset: unknown,
  version: number,
  around: Surroundings,
): keyof typeof PROBLEMS | undefined {
  // The upgrade to v3 renames one preset.
  if (typeof preset !== 'string' || SHIPPED.has(preset) || (version < 3 && preset === 'code'))
    return undefined
  const state = around.preset?.(preset) ?? 'unknown'
  return state === 'declared' ? undefined : state
}

const watch: Watch = ({ agentPreset, version }, report, around) => {
  let chosen: { preset?: string; line: number; seq?: number } = { preset: agentPreset, line: 1 }
  return {
    accept({ type, seq, data }, _change, line) {
      if (type === 'agent-preset/selected') chosen = { preset: data.agentPreset, line, seq }
    },
    finish() {
      const { preset, ...place } = chosen
      const problem = problemOf(preset, version, around)
      if (!problem) return
      const message = `the session runs on the agent preset ${show(preset)}, ${PROBLEMS[problem]}`
      report({
        rule: Rule.knownPreset,
        ...place,
        message,
        ...(problem !== 'unknown' && { weight: 'refusal' }),
      })
    },
  }
}

const remedy: Remedy = ({ header, events, around }, note) => {
  const selection = events.findLast(({ type }) => type === 'agent-preset/selected')
  const { agentPreset, ...bare } = header
  const preset = selection ? members(selection.data).agentPreset : agentPreset
  if (problemOf(preset, header.version, around) !== 'absent') return events
  const message = `drop the lost agent preset ${show(preset)}; the one that takes its place may have other tools`
  note({ kind: 'preset', ...(selection ? { seq: selection.seq } : { line: 1 }), message })
  return selection ? events.with(selection.seq, cleared(selection)) : { header: bare, events }
}

export const lostPreset: Harm = { watch, remedy }
