/** The composer and the image reader, in each of the forms that DSH has had since 0.1.2. */
import { createStore } from '../../../src/plugin/client/state/store.ts'

export function createComposer({ drafts: form }) {
  const state = createStore({ draft: '', phase: 'plain' })
  /** The drafts that hold an object URL. */
  const live = new Map<string, File>()
  const composer = { state, live, attached: [] as string[], refusesImages: false, focused: false }
  const create = (files) =>
    files.map((file) => {
      const id = crypto.randomUUID()
      live.set(id, file)
      return { id }
    })
  const add = (ids) => !composer.refusesImages && Boolean(composer.attached.push(...ids))
  const remove = (id) => (composer.attached = composer.attached.filter((other) => other !== id))
  const release = (id) => live.delete(id)
  const text = { state, setDraft: (draft) => state.set({ ...state.getSnapshot(), draft }) }

  const services = {
    images: {
      input: { for: () => ({ ...text, addImages: add, removeImage: remove }) },
      createDraftImages: create,
      releaseDraftImage: release,
    },
    attachments: {
      input: {
        for: () => ({
          ...text,
          addAttachments: add,
          removeAttachment: remove,
          focus: () => (composer.focused = true),
        }),
      },
      createDrafts: (_sessionId, files) => create(files),
      releaseDraftAttachment: release,
    },
  }
  return Object.assign(composer, { service: services[form] })
}

/** Serves each image's id as its bytes. */
export function createReader({ readsBy }) {
  return async (argument) => {
    const id = readsBy === 'id' ? argument : argument.attachmentId
    if (typeof id !== 'string') return { ok: false, error: { code: 'gateway/bad-request' } }
    return { ok: true, value: { data: new TextEncoder().encode(id) } }
  }
}
