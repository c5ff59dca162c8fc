import { type FileHandle, open } from 'node:fs/promises';

/** Text that goes out as it is made, to a file or to standard output, no faster than it is taken. */
export class Output {
  readonly #path: string | undefined;
  #file: FileHandle | undefined;

  constructor(path: string | undefined) {
    this.#path = path;
  }

  async write(text: string): Promise<void> {
    // A failure of standard output is also an event, which `abortOnClosedOutput` answers.
    if (this.#path === undefined) return new Promise((resolve) => process.stdout.write(text, () => resolve()));
    try {
      // Opened late, so that an input that cannot be read leaves an earlier result alone.
      this.#file ??= await open(this.#path, 'w');
      await this.#file.writeFile(text);
    } catch (error) {
      throw Object.assign(error as Error, { path: this.#path });
    }
  }

  async close(): Promise<void> {
    await this.#file?.close();
  }
}
