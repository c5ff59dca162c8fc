// Writes the TypeScript side of the kernels' interface from their own source, so that the two cannot drift apart.
const NUMBERS = ['i32', 'f32', 'f64', 'usize', 'Loss', 'Verdict'];

function typeOf(name) {
  if (name === 'void') return 'void';
  if (name === 'bool') return 'boolean';
  return NUMBERS.includes(name) || /^[a-z]/.test(name) ? 'number' : 'Handle';
}

function kernelMethods(sources) {
  const exports = (sources.index + sources.batch).matchAll(/export \{([^}]+)\} from '\.\/(.+)'/g);
  return [...exports].flatMap(([, names, file]) =>
    names.match(/\w+/g).map((name) => {
      const [, list, result] = sources[file].match(new RegExp(`export function ${name}\\(([^)]*)\\): (\\w+)`));
      const parameters = [...list.matchAll(/(\w+): (\w+)/g)].map(([, key, type]) => `${key}: ${typeOf(type)}`);
      return `  ${name}(${parameters.join(', ')}): ${typeOf(result)};`;
    }),
  );
}

/** An accessor class for an unmanaged class, whose fields AssemblyScript lays out in order, each at its own alignment. */
function structClass(name, body) {
  let size = 0;
  const accessors = [...body.matchAll(/^ {2}(\w+): (\w+)( \| null)?;/gm)].map(([, field, type, nullable]) => {
    const [view, bytes] = { f64: ['Float64', 8], f32: ['Float32', 4], bool: ['Uint8', 1] }[type] ?? ['Int32', 4];
    const offset = Math.ceil(size / bytes) * bytes;
    size = offset + bytes;
    const [at, own] = [`this.handle + ${offset}`, typeOf(type) + (nullable ? ' | 0' : '')];
    const [read, write] =
      bytes === 1
        ? [`getUint8(${at}) !== 0`, `setUint8(${at}, +value)`]
        : [`get${view}(${at}, true) as ${own}`, `set${view}(${at}, value, true)`];
    return `  get ${field}(): ${own} { return this.memory.view.${read}; }\n  set ${field}(value: ${own}) { this.memory.view.${write}; }`;
  });
  return [
    `export class ${name}Struct extends Struct {`,
    `  static readonly bytes: number = ${size};`,
    ...accessors,
    '}',
  ];
}

/** `sources` has the text of each kernel file, by its name without the ending. */
export function kernelTypes(sources) {
  const structs = [
    ...Object.values(sources)
      .join('\n')
      .matchAll(/@unmanaged\nexport class (\w+) \{\n(.*?)\n\}/gs),
  ];
  return [
    "import { type Handle, Struct } from './struct.ts';",
    'export interface Kernels {',
    ...kernelMethods(sources),
    '}',
    ...structs.flatMap(([, name, body]) => structClass(name, body)),
    '',
  ].join('\n');
}
