/** The vitest global setup of suites that import `published.ts`. */
export { installDsh as setup } from './install.ts'
