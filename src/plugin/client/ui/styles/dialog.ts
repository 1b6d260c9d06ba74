export const dialog = `
[role='dialog'].dsh-recall-dialog { width: min(440px, 100%); box-sizing: border-box; max-height: 100%; }
.dsh-recall-dialog-content { min-height: 0; overflow-y: auto; overscroll-behavior: contain; }
[role='dialog'] .dsh-recall-dialog-content > :last-child { margin-top: 4px; }
.dsh-recall-dialog button[aria-disabled], .dsh-recall-dialog-writing button { opacity: 0.4; cursor: default; }
.dsh-recall-scope {
  display: flex; flex-direction: column; gap: 12px;
  color: var(--dsw-alias-label-primary); font-size: 14px; line-height: 22px; text-wrap: pretty;
}
.dsh-recall-scope :is(p, h3, h4, ul, figure, blockquote) { margin: 0; }
.dsh-recall-scope h3 { font-size: 13px; font-weight: 500; line-height: 20px; }
.dsh-recall-scope h4, .dsh-recall-aside {
  color: var(--dsw-alias-label-tertiary); font-size: 13px; font-weight: 400; line-height: 20px;
}
.dsh-recall-turns { display: flex; flex-direction: column; gap: 6px; }
.dsh-recall-quote { padding: 8px 14px; border-radius: 12px; background: var(--dsw-alias-interactive-bg-hover); }
.dsh-recall-quote > div {
  display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3;
  overflow: hidden; white-space: pre-wrap; overflow-wrap: anywhere;
}
.dsh-recall-quote [data-ref-chip] { display: inline-block; max-width: 100%; }
.dsh-recall-chip { color: var(--dsw-alias-state-business-primary); font-weight: 500; }
.dsh-recall-chip::before { content: '@'; }
.dsh-recall-stays {
  display: flex; flex-direction: column; gap: 8px; padding: 10px 14px 12px;
  border: 1px solid var(--dsw-alias-border-l2); border-radius: 12px;
}
.dsh-recall-group ul { max-height: 110px; overflow-y: auto; padding: 0; list-style: none; font-size: 13px; }
.dsh-recall-group ul[data-kind] { font-family: var(--ds-font-family-code, monospace); font-size: 12px; }
.dsh-recall-group li { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; line-height: 20px; }
.dsh-recall-sentences:empty { display: none; }
.dsh-recall-sentences .dsh-recall-group li { white-space: normal; }
/* A long path loses its start, and keeps the file's name. */
.dsh-recall-group [data-kind='paths'] li { direction: rtl; text-align: left; }
.dsh-recall-check { display: flex; align-items: center; gap: 8px; font-size: 13px; line-height: 20px; cursor: pointer; }
.dsh-recall-check input { flex: none; width: 16px; height: 16px; margin: 0; accent-color: var(--dsw-alias-label-primary); }
.dsh-recall-alert {
  padding: 7px 13px; border: 1px solid var(--dsw-alias-state-warn-secondary); border-radius: 12px;
  background: var(--dsw-alias-state-warn-tertiary);
}
`
