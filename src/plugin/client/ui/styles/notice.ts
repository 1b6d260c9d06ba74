export const notice = `
.dsh-recall-notice {
  padding-block: 6px; color: var(--dsw-alias-label-tertiary);
  font-size: var(--dsh-content-font-size, 14px); line-height: 24px;
}
/* The next message is drawn at once, and the notice goes only when the host has that message. */
[data-chat-flow-kind='recall-notice']:has(~ [data-submission-echo], ~ [data-chat-flow-kind='user']) { display: none; }
/* A system prompt that was first sent in a hidden turn is left to the Trajectory tab. */
[data-chat-flow-kind='system-prompt']:not([data-chat-turn]) { display: none; }

/* The buttons keep to the left, because DSH floats "Back to bottom" over the right edge. */
.dsh-recall-notice-line { display: flex; flex-wrap: wrap; align-items: center; column-gap: 6px; }
.dsh-recall-notice-line svg { flex: none; margin: 0 1px; }
.dsh-recall-notice-title { color: var(--dsw-alias-label-secondary); }
.dsh-recall-notice-count::before, .dsh-recall-attempt-facts > * + *::before {
  content: ''; display: inline-block; width: 2px; height: 2px; margin: 0 8px; border-radius: 1px;
  background: var(--dsw-alias-label-caption); vertical-align: middle;
}
.dsh-recall-notice-count::before { margin-left: 2px; }
.dsh-recall-notice-actions { display: flex; flex: 1 0 auto; align-items: center; margin-left: 14px; }
.dsh-recall-notice-actions::after {
  content: ''; flex: 1; min-width: 40px; margin-left: 8px; border-top: 1px solid var(--dsw-alias-border-l2);
}

.dsh-recall-status { margin: 0; padding: 7px 10px; color: var(--dsw-alias-label-tertiary); }
/* A long message that has returned to the composer would leave no room to read in. It unfolds when it gets the focus. */
body:has(.dsh-recall-notice .dsh-recall-transcript) [data-input-scroll]:not(:focus-within) { max-height: 15dvh; }
/* The composer lies over the end of the chat. */
.dsh-recall-notice { scroll-margin-block: 8px calc(var(--dsh-composer-height, 152px) + 8px); }
.dsh-recall-transcript {
  display: flex; flex-direction: column; gap: 8px; overflow-y: auto;
  max-height: clamp(80px, 100dvh - var(--dsh-composer-height, 152px) - 150px, min(420px, 45vh));
  box-sizing: border-box; margin: 8px 0 0; padding: 12px 16px; list-style: none;
  border: 1px solid var(--dsw-alias-border-l2); border-radius: 12px;
  color: var(--dsw-alias-label-secondary); line-height: 22px; overflow-wrap: anywhere;
}
.dsh-recall-transcript [data-role='user'] {
  align-self: flex-end; max-width: 82%; padding: 6px 14px; border-radius: 17px;
  background: var(--dsw-specific-bubble); color: var(--dsw-alias-label-primary); white-space: pre-wrap;
}
.dsh-recall-transcript > li { flex: none; }
.dsh-recall-transcript :is([data-role='tool'], [data-role='reasoning'], [data-role='ending']) {
  color: var(--dsw-alias-label-tertiary); font-size: var(--dsh-content-font-size-secondary, 13px);
}
.dsh-recall-transcript [data-role='reasoning'] p { margin: 0 0 0 20px; white-space: pre-wrap; }
`
