/** The editor is drawn as DSH's composer is. */
export const editor = `
.dsh-recall-editor {
  display: flex; flex-direction: column; gap: 8px; box-sizing: border-box; width: 100%; padding: 12px 0 10px;
  border: 1px solid var(--dsw-alias-border-l2); border-radius: var(--dsw-radius-xl, 20px);
  background: var(--dsw-specific-input-major); color: var(--dsw-alias-label-primary);
  font-size: var(--dsh-content-font-size, 14px); line-height: calc(22px + var(--dsh-content-font-delta, 0px));
  scroll-margin: 16px 0 calc(var(--dsh-composer-height, 152px) + 16px);
}
.dsh-recall-editor:focus-within { border-color: var(--dsw-alias-state-business-primary); }
.dsh-recall-editor-attachments { display: flex; gap: 8px; margin: 0; padding: 0 12px; overflow-x: auto; list-style: none; }
.dsh-recall-editor-attachments li { position: relative; flex: none; }
.dsh-recall-editor-attachments li > button {
  position: absolute; top: 4px; right: 4px; display: grid; place-items: center; width: 20px; height: 20px; padding: 0;
  border: 1px solid var(--dsw-alias-border-l2); border-radius: 10px; cursor: pointer;
  background: var(--dsw-specific-input-major); color: var(--dsw-alias-label-secondary);
}
.dsh-recall-editor-attachments li > button svg { width: 12px; height: 12px; }
.dsh-recall-editor-attachments li > :is(img, div) {
  display: flex; align-items: center; gap: 10px; box-sizing: border-box; height: 64px;
  border: 0.5px solid var(--dsw-alias-border-l2); border-radius: var(--dsw-radius-lg, 16px);
}
.dsh-recall-editor-attachments li > img { width: 64px; object-fit: cover; }
.dsh-recall-editor-attachments li > div { max-width: 240px; padding: 0 28px 0 12px; font-weight: 500; }
.dsh-recall-editor-attachments div svg { flex: none; width: 28px; height: 28px; }
.dsh-recall-editor-attachments span { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
.dsh-recall-editor > p { margin: 0 16px; color: var(--dsw-alias-state-error-primary); font-size: 13px; }
.dsh-recall-editor-scroll { display: grid; grid-template-columns: 100%; max-height: 40vh; overflow-y: auto; }
.dsh-recall-editor-scroll > * {
  grid-area: 1 / 1; box-sizing: border-box; width: 100%; margin: 0; padding: 0 16px; border: none;
  background: none; font: inherit; letter-spacing: inherit; white-space: pre-wrap; overflow-wrap: anywhere;
}
.dsh-recall-editor-copy { color: transparent; user-select: none; }
.dsh-recall-editor-copy mark {
  border-radius: 4px; color: inherit;
  background: color-mix(in srgb, var(--dsw-alias-state-business-primary) 16%, transparent);
}
.dsh-recall-editor textarea {
  overflow: hidden; outline: none; resize: none; color: inherit;
  caret-color: var(--dsw-alias-state-business-primary);
}
.dsh-recall-editor-footer { display: flex; align-items: center; gap: 8px; padding: 0 10px; }
.dsh-recall-editor-footer > span { flex: 1; color: var(--dsw-alias-label-tertiary); font-size: 12px; line-height: 16px; }
.dsh-recall-editor button { flex: none; }
.dsh-recall-editor button[aria-disabled] { opacity: 0.4; cursor: default; }
`
