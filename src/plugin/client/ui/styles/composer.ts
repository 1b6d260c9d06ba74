export const composer = `
.dsh-recall-warning {
  display: flex; flex: none; align-items: center; gap: 8px; box-sizing: border-box;
  width: calc(100% - 2 * var(--dsh-composer-side-clearance, 16px));
  max-width: var(--dsh-composer-card-max-width, 768px); margin: 0 auto; padding: 6px 6px 6px 12px;
  border-radius: 12px; background: var(--dsw-alias-state-warn-tertiary);
  color: var(--dsw-alias-label-primary); font-size: 13px; line-height: 20px;
}
.dsh-recall-warning span { flex: 1; min-width: 0; max-height: 120px; overflow-y: auto; overflow-wrap: anywhere; white-space: pre-wrap; }
`
