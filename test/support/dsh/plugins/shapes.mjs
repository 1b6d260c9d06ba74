/** A plugin whose command `/shape` gives one session more tools, or a shape that DSH has after 0.2.1. */
export const inject = ['commands', 'tools']
export function apply(ctx) {
  const output = { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] }
  const offer = (agent, name, more) =>
    agent.ctx.tools.register({
      name,
      description: name,
      parameters: { type: 'object' },
      output,
      execute: async () => 'ok',
      ...more,
    })
  const message = (role, text, source) => ({
    id: crypto.randomUUID(),
    role,
    content: text ? [{ type: 'text', text }] : [],
    source,
  })
  const shapes = {
    tool: (agent, name) => offer(agent, name),
    deferred: (agent, name) => offer(agent, name, { deferLoading: true }),
    worktree: (agent, cwd) =>
      offer(agent, 'enter_worktree', {
        execute: async () => agent.session.append('workspace-root/change', { cwd }).type,
      }),
    im: (agent, text) => agent.send(message('user', text, { kind: 'im', form: 'relay' }), 'next-turn', true),
    // What the model was told is remembered from the log. Only a system message with no sections makes DSH start afresh.
    sections({ session, systemPrompt }) {
      const system = (text) => message('system', text, { kind: 'system-prompt', sections: [] })
      const over = (seq) => ({
        surfaceOp: { op: 'replace', startSeq: seq, endSeq: seq },
        sourceEventSeqs: [seq],
      })
      systemPrompt.project = (prompt) => {
        const last = session.snapshotEvents(0).findLast(({ type }) => type === 'system/message')?.data.message
        if (last?.source.sections && last.content[0].text === prompt) return []
        if (!last || last.source.sections)
          return [{ message: system(prompt), intent: { surfaceOp: 'append' } }]
        const [head, ...updates] = session.surface.nodes.filter(
          (seq) => session.eventAt(seq).type === 'system/message',
        )
        return [...updates, head].map((seq) => ({
          message: system(seq === head ? prompt : ''),
          intent: over(seq),
        }))
      }
    },
  }
  ctx.commands.register({
    name: 'shape',
    description: 'Put a shape on the session',
    input: { hint: 'which' },
    handler({ agent, rawInput }) {
      const [shape, word] = rawInput.trim().split(' ')
      shapes[shape](agent, word)
      return { kind: 'success' }
    },
  })
}
