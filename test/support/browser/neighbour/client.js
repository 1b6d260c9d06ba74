// Lends its context to the test, which can then do what any plugin in the page can.
window.__ModuleLoader__.load({
  id: 'neighbour',
  factory: (require) => ({
    apply: (ctx) => void Object.assign(window, { neighbour: ctx, React: require('react') }),
  }),
})
