/** The build bundles each `NAME-entry.ts` under this folder into a string, which any bundler can carry along. */
declare module '#threads/*' {
  export const source: string;
}
