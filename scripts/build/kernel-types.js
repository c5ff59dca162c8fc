// Writes the TypeScript side of the kernels' interface from their own source, so that the two cannot drift apart.

/** `enums` has the names that stand for numbers. Any other capitalised type is a struct or a table. */
function typeOf(name, enums) {
  if (name === 'void') return 'void';
  if (name === 'bool') return 'boolean';
  return enums.has(name) || /^[a-z]/.test(name) ? 'number' : 'Handle';
}

function kernelMethods(sources, enums) {
  const exports = (sources.index + sources.batch).matchAll(/export \{([^}]+)\} from '\.\/(.+)'/g);
  return [...exports].flatMap(([, names, file]) =>
    names.match(/\w+/g).map((name) => {
      const [, list, result] = sources[file].match(new RegExp(`export function ${name}\\(([^)]*)\\): (\\w+)`));
      const parameters = [...list.matchAll(/(\w+): (\w+)/g)].map(([, key, type]) => `${key}: ${typeOf(type, enums)}`);
      return `  ${name}(${parameters.join(', ')}): ${typeOf(result, enums)};`;
    }),
  );
}

/** An accessor class for an unmanaged class, whose fields AssemblyScript lays out in order, each at its own alignment. */
function structClass({ name, base, body }, sizes, enums) {
  let size = base ? sizes.get(base) : 0;
  const accessors = [...body.matchAll(/^ {2}(\w+): (\w+)( \| null)?;/gm)].map(([, field, type, nullable]) => {
    const [view, bytes] = { f64: ['Float64', 8], f32: ['Float32', 4], bool: ['Uint8', 1] }[type] ?? ['Int32', 4];
    const offset = Math.ceil(size / bytes) * bytes;
    size = offset + bytes;
    const [at, own] = [`this.handle + ${offset}`, typeOf(type, enums) + (nullable ? ' | 0' : '')];
    const [read, write] =
      bytes === 1
        ? [`getUint8(${at}) !== 0`, `setUint8(${at}, +value)`]
        : [`get${view}(${at}, true) as ${own}`, `set${view}(${at}, value, true)`];
    return `  get ${field}(): ${own} { return this.memory.view.${read}; }\n  set ${field}(value: ${own}) { this.memory.view.${write}; }`;
  });
  sizes.set(name, size);
  return [
    `export class ${name}Struct extends ${base ?? ''}Struct {`,
    `  static ${base ? 'override ' : ''}readonly bytes: number = ${size};`,
    ...accessors,
    '}',
  ];
}

function structClasses(text, enums) {
  const found = text.matchAll(/@unmanaged\nexport class (?<name>\w+)(?: extends (?<base>\w+))? \{\n(?<body>.*?)\n\}/gs);
  const structs = new Map([...found].map(({ groups }) => [groups.name, groups]));
  const depth = ({ base }) => (base ? 1 + depth(structs.get(base)) : 0);
  const sizes = new Map();
  return [...structs.values()]
    .sort((a, b) => depth(a) - depth(b))
    .flatMap((struct) => structClass(struct, sizes, enums));
}

function enumObject(name, body) {
  let next = 0;
  const members = [...body.matchAll(/^ {2}(\w+)(?: = (-?\d+))?,$/gm)].map(([, member, given]) => {
    const value = Number(given ?? next);
    next = value + 1;
    return `${member}: ${value}`;
  });
  return `export const ${name} = { ${members.join(', ')} } as const;`;
}

function constants(text) {
  return [...text.matchAll(/^export const ([A-Z_]+)(?:: (\w+))? = ([-+\d.e]+);/gm)].map(
    ([, name, type, value]) => `export const ${name}: number = ${type === 'f32' ? Math.fround(value) : value};`,
  );
}

/** `sources` has the text of each kernel file, by its name without the ending. */
export function kernelTypes(sources) {
  const text = Object.values(sources).join('\n');
  const enums = new Map(
    [...text.matchAll(/export const enum (\w+) \{\n(.*?)\n\}/gs)].map(([, name, body]) => [name, body]),
  );
  return [
    "import { type Handle, Struct } from './struct.ts';",
    ...constants(text),
    ...Array.from(enums, ([name, body]) => enumObject(name, body)),
    'export interface Kernels {',
    ...kernelMethods(sources, enums),
    '}',
    ...structClasses(text, enums),
    '',
  ].join('\n');
}
