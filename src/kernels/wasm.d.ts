declare module '*.wasm?module' {
  const compiled: object;
  export default compiled;
}
