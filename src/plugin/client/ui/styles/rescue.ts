export const rescue = `
.dsh-recall-rescue {
  box-sizing: border-box; color: var(--dsw-alias-label-primary); font-size: 14px; line-height: 22px; overflow-wrap: anywhere;
}
.dsh-recall-rescue, .dsh-recall-care, .dsh-recall-home > section { display: flex; flex-direction: column; gap: 10px; }
.dsh-recall-rescue :is(h3, h4, ul, pre), :is(.dsh-recall-rescue, .dsh-recall-rescue section, .dsh-recall-care, .dsh-recall-tally) > p { margin: 0; }
.dsh-recall-rescue h3 { font-size: 15px; font-weight: 600; }
.dsh-recall-rescue h4 { color: var(--dsw-alias-label-tertiary); font-size: 13px; font-weight: 400; }
.dsh-recall-rescue ul:empty { display: none; }
.dsh-recall-rescue button[aria-disabled] { opacity: 0.4; cursor: default; }
.dsh-recall-rescue summary { width: fit-content; color: var(--dsw-alias-label-tertiary); font-size: 13px; cursor: pointer; }
.dsh-recall-rescue :is(details pre, .dsh-recall-seams code) { font-family: var(--ds-font-family-code, monospace); font-size: 12px; }
.dsh-recall-rescue details pre { color: var(--dsw-alias-label-secondary); line-height: 18px; white-space: pre-wrap; }
.dsh-recall-rescue .dsh-recall-transcript { flex: none; max-height: 32vh; margin: 0; }
.dsh-recall-care section ul { margin-bottom: 4px; padding-left: 20px; }
.dsh-recall-actions { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }

.dsh-recall-rescue-dock, .dsh-recall-stuck { padding: 14px 16px; border: 1px solid var(--dsw-alias-border-l2); border-radius: 12px; }
.dsh-recall-rescue-dock {
  flex: none; width: calc(100% - 2 * var(--dsh-composer-side-clearance, 16px)); max-width: var(--dsh-composer-card-max-width, 768px);
  max-height: 62vh; margin: 0 auto; overflow-y: auto; background: var(--dsw-alias-bg-base);
}
.dsh-recall-stuck { margin-top: 8px; }
[data-chat-flow-kind='turn-error']:has(~ [data-chat-flow-kind='user']) .dsh-recall-cured { display: none; }
.dsh-recall-stuck ul { max-height: 110px; padding: 0; overflow-y: auto; list-style: none; }
.dsh-recall-stuck li { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }

.dsh-recall-home { gap: 28px; }
.dsh-recall-tally { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
.dsh-recall-tally p { flex: 1 1 auto; }
.dsh-recall-tally progress { flex: 2; height: 6px; accent-color: var(--dsw-alias-label-primary); }
.dsh-recall-sessions { padding: 0; border: 1px solid var(--dsw-alias-border-l2); border-radius: 12px; list-style: none; overflow: hidden; }
.dsh-recall-sessions > li + li { border-top: 1px solid var(--dsw-alias-border-l2); }
.dsh-recall-sessions > li > :is(.dsh-recall-care, .dsh-recall-alert) { margin: 6px 14px 14px; }
.dsh-recall-session {
  display: flex; align-items: center; gap: 12px; box-sizing: border-box; width: 100%; min-height: 44px; padding: 6px 14px;
  border: none; background: transparent; color: inherit; font: inherit; text-align: left; outline-offset: -2px;
}
button.dsh-recall-session { cursor: pointer; }
button.dsh-recall-session:hover { background: var(--dsw-alias-interactive-bg-hover); }
button.dsh-recall-session::after {
  content: ''; flex: none; width: 6px; height: 6px; margin-top: -3px; rotate: 45deg;
  border: solid var(--dsw-alias-label-tertiary); border-width: 0 1.5px 1.5px 0;
}
button.dsh-recall-session[aria-expanded='true']::after { margin-top: 3px; rotate: 225deg; }
.dsh-recall-session strong { flex: 1; min-width: 0; overflow: hidden; font-weight: 400; white-space: nowrap; text-overflow: ellipsis; }
.dsh-recall-session > :is(time, [data-state]), .dsh-recall-seams [data-state] { flex: none; color: var(--dsw-alias-label-tertiary); font-size: 13px; }
.dsh-recall-home li [data-state]:is([data-state='error'], [data-state='failed'], [data-state='missing']) { color: var(--dsw-alias-state-error-primary); }
.dsh-recall-seams { padding: 0; list-style: none; }
.dsh-recall-seams li { display: flex; flex-wrap: wrap; justify-content: space-between; column-gap: 12px; }
.dsh-recall-seams small { width: 100%; color: var(--dsw-alias-label-tertiary); }
`
