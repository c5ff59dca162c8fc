const TYPES = { Table: 'Handle', bool: 'boolean', void: 'void' };
const typeOf = (name) => TYPES[name] ?? 'number';

/** A TypeScript interface for the functions that the kernels' two entry files re-export, read from their own signatures. */
export function kernelTypes(read) {
  const methods = [];
  for (const [, names, file] of (read('index') + read('batch')).matchAll(/export \{([^}]+)\} from '\.\/(.+)'/g)) {
    for (const name of names.match(/\w+/g)) {
      const [, list, result] = read(file).match(new RegExp(`export function ${name}\\(([^)]*)\\): (\\w+)`));
      const parameters = [...list.matchAll(/(\w+): (\w+)/g)].map(
        ([, parameter, type]) => `${parameter}: ${typeOf(type)}`,
      );
      methods.push(`  ${name}(${parameters.join(', ')}): ${typeOf(result)};\n`);
    }
  }
  return `export type Handle = number & { readonly table: true };\nexport interface Kernels {\n${methods.join('')}}\n`;
}
