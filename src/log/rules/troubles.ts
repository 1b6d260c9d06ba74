/** The load rules, sorted into a few kinds of trouble that can be put in plain words. */
import { Rule } from './ids.ts'

export const TROUBLES = {
  unreadable: 'The log cannot be read from the disk.',
  'too-large': 'The log is too large to check.',
  'newer-format': 'A newer DSH wrote the log.',
  place: 'The log is not where DSH looks for it, or another file is in its way.',
  windows: 'The session comes from Windows, and its folder is no path on this system.',
  start: 'The start of the log is lost, damaged, or stored in a way that DSH cannot read.',
  bytes: 'Part of the log is damaged, as after a crash or an edit by hand.',
  seqs: 'Events are missing from the log, repeated, or out of order.',
  'unknown-event': 'A plugin or another DSH stored an event that DSH does not know.',
  calls: 'A tool call has no id, name or result of its own.',
  turns: 'A message or a step lies outside its turn, as after a crash or a plugin’s edit.',
  replacement: 'A recall or a compaction does not say exactly what it removed.',
  subagent: 'A subagent is described in a way that DSH no longer reads.',
  preset: 'The session’s agent preset is not installed.',
  request: 'The model is sent something that strict providers refuse.',
  image: 'An image of the conversation is gone from DSH’s store, or damaged there.',
  failing: 'The latest turns failed.',
  shape: 'An event holds a value that DSH does not accept.',
} as const

export type Trouble = keyof typeof TROUBLES

/** Every rule that is not listed is about the shape of an event. */
const RULES: Record<Exclude<Trouble, 'shape'>, readonly string[]> = {
  unreadable: [Rule.readable, Rule.soundZip],
  'too-large': [Rule.limit],
  'newer-format': [Rule.knownFormat],
  place: [
    Rule.oneEncoding,
    Rule.inSessionFolder,
    Rule.uniqueSessionId,
    Rule.namedVersion,
    Rule.properFolder,
    Rule.current,
  ],
  windows: [Rule.ownSystem],
  start: [Rule.headerLine, Rule.headerShape],
  bytes: [Rule.soundFrames, Rule.wholeTail, Rule.jsonRow],
  seqs: [Rule.seqOrder, Rule.seedMarker],
  'unknown-event': [Rule.knownType, Rule.notRetired, Rule.upgradeType, Rule.noRetiredSubCall],
  calls: [
    Rule.callAnswered,
    Rule.uniqueCall,
    Rule.callAnnounced,
    Rule.callAsAnnounced,
    Rule.callStarted,
    Rule.subCallRoot,
    Rule.subCallOnce,
    Rule.pairedCalls,
    Rule.newCallIds,
    Rule.namedCalls,
  ],
  turns: [
    Rule.inOpenStep,
    Rule.noTurnInCompaction,
    Rule.systemPromptFirst,
    Rule.turnStart,
    Rule.turnEnd,
    Rule.stepStart,
    Rule.inOpenTurn,
    Rule.systemPromptInStep,
    Rule.turnClosed,
    Rule.meterStep,
    Rule.headFirst,
    Rule.endReason,
  ],
  replacement: [
    Rule.replacesSpan,
    Rule.citesReplaced,
    Rule.shadowedSpan,
    Rule.surfaceOpShape,
    Rule.replacesEarlier,
    Rule.foldSpan,
    Rule.foldCitesReplaced,
    Rule.priceRange,
  ],
  subagent: [Rule.descriptorVersion, Rule.subagentEntry, Rule.knownSubagent],
  preset: [Rule.knownPreset],
  request: [Rule.blankPrompt, Rule.loneSurrogate, Rule.emptyReasoning],
  image: [Rule.storedImages],
  failing: [Rule.turnsSucceed],
}

export function troubleOf({ rule }: { readonly rule: string }): Trouble {
  return (Object.entries(RULES).find(([, rules]) => rules.includes(rule))?.[0] ?? 'shape') as Trouble
}
