/** DSH's page supplies this module at run time. components.tsx and icons.ts give its members their types. */
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  export const Tooltip: unknown
}
