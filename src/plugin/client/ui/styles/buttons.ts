export const buttons = `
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
`
