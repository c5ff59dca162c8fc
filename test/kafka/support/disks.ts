import { closeSync, constants, existsSync, fstatSync, openSync, readdirSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';

/** Deletes a folder of join files, or writes over parts of each, whether or not a worker is using them. */
export function spoilDisk(folder, random) {
  if (!existsSync(folder)) return;
  if (random() < 0.5) return rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  for (const name of readdirSync(folder).filter((each) => each.endsWith('.sqlite'))) {
    const file = openSync(join(folder, name), constants.O_RDWR | constants.O_CREAT);
    const { size } = fstatSync(file);
    for (let blots = 0; blots < 5; blots++) writeSync(file, 'x'.repeat(200), Math.floor(random() * size));
    closeSync(file);
  }
}
