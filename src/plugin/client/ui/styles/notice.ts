export const notice = `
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
`
