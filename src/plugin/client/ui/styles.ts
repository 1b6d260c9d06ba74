import { PLUGIN_NAME } from '../../../recall/tombstone.ts'
import type { Dispose } from '../dsh/types.ts'

/** Colours are DSH's tokens, which follow its theme. Sizes are those of the rows and buttons beside ours. */
const CSS = `
.dsh-recall-button {
  display: inline-flex; align-items: center; justify-content: center;
  width: 28px; height: 28px; padding: 6px; border: none; border-radius: 28px;
  background: transparent; color: var(--dsw-alias-label-tertiary); cursor: pointer;
}
.dsh-recall-button[aria-disabled] { opacity: 0.4; cursor: default; }
.dsh-recall-button:not([aria-disabled]):hover, .dsh-recall-link:hover {
  background: var(--dsw-alias-interactive-bg-hover); color: var(--dsw-alias-label-secondary);
}
.dsh-recall-own-line { display: flex; justify-content: flex-end; }

.dsh-recall-link {
  flex: none; height: 24px; padding: 0 8px; border: none; border-radius: 12px;
  background: transparent; color: var(--dsw-alias-label-secondary); font: inherit; cursor: pointer;
}

.dsh-recall-notice { color: var(--dsw-alias-label-tertiary); font-size: 14px; line-height: 24px; }
.dsh-recall-notice-line { display: flex; flex-wrap: wrap; align-items: center; column-gap: 6px; }
.dsh-recall-notice-line svg { flex: none; margin: 0 1px; }
.dsh-recall-notice-title { color: var(--dsw-alias-label-secondary); }
.dsh-recall-notice-count::before {
  content: ''; display: inline-block; width: 2px; height: 2px; margin: 0 8px 0 2px; border-radius: 1px;
  background: var(--dsw-alias-label-caption); vertical-align: middle;
}
.dsh-recall-notice-actions { display: flex; flex: 1 0 auto; align-items: center; justify-content: flex-end; }
.dsh-recall-notice-actions::before {
  content: ''; flex: 1; margin: 0 6px; border-top: 1px solid var(--dsw-alias-border-l2);
}
@media (max-width: 560px) {
  .dsh-recall-notice-actions { flex-basis: 100%; justify-content: flex-start; margin-left: 14px; }
  .dsh-recall-notice-actions::before { content: none; }
}
.dsh-recall-removed {
  display: flex; flex-direction: column; gap: 8px; max-height: 420px; overflow-y: auto;
  box-sizing: border-box; margin: 8px 0 0; padding: 12px 16px; list-style: none;
  border: 1px solid var(--dsw-alias-border-l2); border-radius: 12px;
  color: var(--dsw-alias-label-secondary); line-height: 22px; white-space: pre-wrap; overflow-wrap: anywhere;
}
.dsh-recall-removed [data-role='user'] {
  align-self: flex-end; max-width: 82%; padding: 6px 14px; border-radius: 17px;
  background: var(--dsw-specific-bubble);
}
.dsh-recall-removed [data-role='tool'] {
  flex: none; overflow: hidden; white-space: nowrap; text-overflow: ellipsis;
  color: var(--dsw-alias-label-tertiary); font-size: 13px;
}

[role='dialog'].dsh-recall-dialog { width: min(440px, 100%); box-sizing: border-box; max-height: 100%; }
.dsh-recall-dialog-content { min-height: 0; overflow-y: auto; overscroll-behavior: contain; }
[role='dialog'] .dsh-recall-dialog-content > :last-child { margin-top: 4px; }
.dsh-recall-dialog button[aria-disabled] { opacity: 0.4; cursor: default; }
.dsh-recall-scope {
  display: flex; flex-direction: column; gap: 12px;
  color: var(--dsw-alias-label-primary); font-size: 14px; line-height: 22px; text-wrap: pretty;
}
.dsh-recall-scope :is(p, h3, h4, ul, blockquote) { margin: 0; }
.dsh-recall-scope p + p:not([class]) { margin-top: 4px; }
.dsh-recall-scope h3 { font-size: 13px; font-weight: 500; line-height: 20px; }
.dsh-recall-scope h4, .dsh-recall-aside {
  color: var(--dsw-alias-label-tertiary); font-size: 13px; font-weight: 400; line-height: 20px;
}
.dsh-recall-quote { padding: 8px 14px; border-radius: 12px; background: var(--dsw-alias-interactive-bg-hover); }
.dsh-recall-quote span {
  display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3;
  overflow: hidden; white-space: pre-wrap; overflow-wrap: anywhere;
}
.dsh-recall-stays {
  display: flex; flex-direction: column; gap: 8px; padding: 10px 14px 12px;
  border: 1px solid var(--dsw-alias-border-l2); border-radius: 12px;
}
.dsh-recall-group ul { max-height: 110px; overflow-y: auto; padding: 0; list-style: none; }
.dsh-recall-group li { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; font-size: 13px; line-height: 20px; }
.dsh-recall-group code { font-family: var(--ds-font-family-code, monospace); font-size: 12px; }
.dsh-recall-alert {
  padding: 7px 13px; border: 1px solid var(--dsw-alias-state-warn-secondary); border-radius: 12px;
  background: var(--dsw-alias-state-warn-tertiary);
}

.dsh-recall-warning {
  display: flex; flex: none; align-items: center; gap: 8px; box-sizing: border-box;
  width: calc(100% - 2 * var(--dsh-composer-side-clearance, 16px));
  max-width: var(--dsh-composer-card-max-width, 768px); margin: 0 auto; padding: 6px 6px 6px 12px;
  border-radius: 12px; background: var(--dsw-alias-state-warn-tertiary);
  color: var(--dsw-alias-label-primary); font-size: 13px; line-height: 20px;
}
.dsh-recall-warning span { flex: 1; min-width: 0; overflow-wrap: anywhere; }
`

export function addStyles(): Dispose {
  const style = document.createElement('style')
  // DSH gives a style without an owner to the next plugin that loads, and removes it with that plugin.
  style.dataset.plugin = PLUGIN_NAME
  style.textContent = CSS
  document.head.append(style)
  return () => style.remove()
}
