/** DSH's list of workspaces, by which its sidebar groups sessions. DSH shows a session only under its own folder. */
import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join, win32 } from 'node:path'
import * as v from 'valibot'
import type { SessionHeader } from '../../log/events.ts'
import { parseJson } from '../../log/limits.ts'
import type { Storage } from '../../log/store/storage.ts'
import { expectFile, overwriteFile } from '../../log/store/write.ts'

const Workspace = v.looseObject({ path: v.string(), title: v.string(), sessionIds: v.array(v.string()) })
type Workspace = v.InferOutput<typeof Workspace>

const Registry = v.looseObject({
  unit: v.looseObject({ version: v.literal(2) }),
  global: v.looseObject({
    // DSH is in the middle of building or changing the list, and finishes that at its next start.
    initialized: v.literal(true),
    pendingMutation: v.optional(v.never()),
    workspaceIds: v.array(v.string()),
    defaultWorkspaceId: v.optional(v.string()),
  }),
  tables: v.looseObject({ workspaces: v.record(v.string(), Workspace) }),
})
type Registry = v.InferOutput<typeof Registry>

export function workspacesFile(home: string): string {
  return join(home, 'storages', 'workspace.json')
}

/**
 * Lists the session under the workspace of the folder in its header. A list of a shape that we do not know is left
 * alone, and DSH then shows the session as ungrouped.
 */
export async function regroup(home: string, header: SessionHeader, storage?: Storage): Promise<void> {
  const { id, cwd, origin } = header
  const file = workspacesFile(home)
  if (cwd === undefined || origin === 'subagent' || !existsSync(file)) return
  const expected = await expectFile(file)
  const registry = parseJson(await readFile(file, 'utf8'))
  if (!v.is(Registry, registry)) return
  assign(registry, id, cwd)
  await overwriteFile(expected, [Buffer.from(`${JSON.stringify(registry, null, 2)}\n`)], storage)
}

function assign({ global, tables: { workspaces } }: Registry, sessionId: string, path: string): void {
  const find = (fits: (workspace: Workspace) => boolean): [string, Workspace] | [] =>
    Object.entries(workspaces).find(([, workspace]) => fits(workspace)) ?? []
  const [oldId, old] = find(({ sessionIds }) => sessionIds.includes(sessionId))
  const [id = randomUUID(), workspace = newWorkspace(path, old)] = find((each) => each.path === path)
  if (workspace === old) return
  if (!global.workspaceIds.includes(id))
    global.workspaceIds.splice(oldId === undefined ? 0 : global.workspaceIds.indexOf(oldId), 0, id)
  workspaces[id] = { ...workspace, sessionIds: [sessionId, ...workspace.sessionIds] }
  if (oldId === undefined || !old) return

  old.sessionIds = old.sessionIds.filter((each) => each !== sessionId)
  if (old.sessionIds.length > 0 || existsSync(old.path)) return
  // With neither sessions nor a folder, the old workspace is of no use.
  delete workspaces[oldId]
  global.workspaceIds = global.workspaceIds.filter((each) => each !== oldId)
  if (global.defaultWorkspaceId === oldId) global.defaultWorkspaceId = id
}

/** DSH names a workspace after its folder. A name that the user gave goes along. */
function newWorkspace(path: string, old: Workspace | undefined): Workspace {
  // This `basename` takes either slash, and one of the two paths may be of another system.
  const title = old && old.title !== win32.basename(old.path) ? old.title : win32.basename(path) || path
  const now = new Date().toISOString()
  return { path, title, sessionIds: [], createdAt: now, updatedAt: now }
}
