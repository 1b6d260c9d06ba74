/** The entry `dsh-recall-kit/builders`: what a plugin ships. It loads neither fast-check nor anything of Node. */
export { type Cut, type Edit, type Note, cut, edit, note } from './builders.ts'
export { type LiveSession, type SessionView, appendTo } from './session.ts'
