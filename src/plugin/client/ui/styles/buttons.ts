/** A variable with a fallback is one that earlier versions of DSH lack. The fallback is what they use instead. */
export const buttons = `
.dsh-recall-button {
  display: inline-flex; flex: none; align-items: center; justify-content: center;
  width: calc(28px + var(--dsh-content-font-delta, 0px)); height: calc(28px + var(--dsh-content-font-delta, 0px));
  padding: 0; border: none; border-radius: var(--dsw-radius-sm, 28px);
  background: transparent; color: var(--dsw-alias-label-tertiary); cursor: pointer;
}
.dsh-recall-button svg { width: calc(15px + var(--dsh-content-font-delta, 1px)); height: auto; }
[data-clock='end'] .dsh-recall-button svg { width: calc(17px + var(--dsh-content-font-delta, 0px)); }
[data-clock] .dsh-recall-icon path, [role='option'] .dsh-recall-icon path { stroke-width: 1; }
.dsh-recall-button[aria-disabled] { opacity: 0.4; cursor: default; }
.dsh-recall-button:not([aria-disabled]):hover, .dsh-recall-link:hover {
  background: var(--dsw-alias-interactive-bg-hover); color: var(--dsw-alias-label-secondary);
}
.dsh-recall-menu { display: inline-flex; flex: none; }
/* DSH shows an earlier message's bar only while it has the pointer or the focus, and an open menu takes both. */
[data-chat-flow-kind] div:has(> .dsh-recall-menu [aria-expanded='true']) { opacity: 1 !important; }
.dsh-recall-own-line { display: flex; align-items: center; justify-content: flex-end; gap: 8px; margin-top: 4px; }
.dsh-recall-own-line:empty { display: none; }
[data-chat-flow-kind='turn-tail'] .dsh-recall-own-line { justify-content: flex-start; margin-left: -6px; }

.dsh-recall-link {
  flex: none; height: 24px; padding: 0 8px; border: none; border-radius: var(--dsw-radius-sm, 12px);
  background: transparent; color: var(--dsw-alias-label-secondary); font: inherit; cursor: pointer;
}
`
