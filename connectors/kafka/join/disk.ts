// A join task's local copy of its changelog: numbered values in an SQLite file, which one task at a time has locked.
import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, rmSync, statfsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type Sqlite from 'libsql';
import { BrokerError, messageOf, SetupError } from '../errors.ts';
import { pause } from '../waiting.ts';

/** An empty value deletes its key. */
export type Change = readonly [key: number, value: Buffer];

/** The file cannot be trusted. Its task discards it and starts again. */
export class DamagedDisk extends BrokerError {}

const FILE_NAME = /^join-[\da-f]{32}-\d+\.sqlite$/;
/** The system's own errors, and those of SQLite that are not about what the file holds. */
const PASSING_FAULT = /^(E[A-Z]+|SQLITE_(BUSY|FULL|CANTOPEN|NOMEM|IOERR(?!.*READ).*))$/;
const FILE_PAGE_BYTES = 8192;
/** A task that moves within one machine gives its file up in about this time. */
const HANDOVER_MS = 2000;
const SWEEP_EVERY_MS = 600_000;
const UNUSED_MS = 3_600_000;

// Nothing is synced: every value is checked against Kafka's checkpoint, so a power cut costs at most a rebuild.
const SET_UP = `
  PRAGMA disk.page_size = ${FILE_PAGE_BYTES};
  PRAGMA disk.journal_mode = TRUNCATE;
  PRAGMA disk.synchronous = OFF;
  BEGIN EXCLUSIVE;
  CREATE TABLE IF NOT EXISTS disk.copy (key INTEGER PRIMARY KEY, value BLOB);
  CREATE TABLE IF NOT EXISTS disk.mark (key INTEGER PRIMARY KEY, next INTEGER);
  COMMIT`;

export class Disk {
  readonly #database: Sqlite.Database;
  readonly #folder: string;
  readonly #path: string;
  readonly #statements = new Map<string, Sqlite.Statement<unknown[]>>();
  #isAttached = false;

  private constructor(database: Sqlite.Database, folder: string, name: string) {
    this.#database = database;
    this.#folder = folder;
    this.#path = join(folder, name);
  }

  /** Opens the copy that `identity` names. If a frozen worker has it, this opens another. */
  static async open(stateDir: string | undefined, identity: string): Promise<Disk> {
    const folder = prepareFolder(stateDir);
    const stem = createHash('sha256').update(identity).digest('hex').slice(0, 32);
    const deadline = performance.now() + HANDOVER_MS;
    for (let copy = 0; ; ) {
      const disk = await Disk.#tryToLock(folder, `join-${stem}-${copy}.sqlite`);
      if (disk) return disk;
      if (performance.now() < deadline) await pause(100);
      else copy++;
    }
  }

  /** Now and then deletes the files that no task has used for an hour, such as those of tasks that have moved away. */
  static async sweepUntil(signal: AbortSignal, stateDir: string | undefined): Promise<void> {
    for (await pause(SWEEP_EVERY_MS, signal); !signal.aborted; await pause(SWEEP_EVERY_MS, signal)) {
      // Other workers sweep too, and the tasks report a folder that cannot be used.
      await Disk.sweep(stateDir).catch(() => {});
    }
  }

  static async sweep(stateDir: string | undefined): Promise<void> {
    const folder = prepareFolder(stateDir);
    for (const name of (await readdir(folder)).filter((each) => FILE_NAME.test(each))) {
      const { mtimeMs } = await stat(join(folder, name));
      if (Date.now() - mtimeMs > UNUSED_MS) (await Disk.#tryToLock(folder, name))?.discard();
    }
  }

  static async #tryToLock(folder: string, name: string): Promise<Disk | undefined> {
    const { default: Database } = await import('libsql');
    const disk = new Disk(new Database(':memory:', { timeout: 0 }), folder, name);
    try {
      disk.#attach();
      return disk;
    } catch (error) {
      if (error instanceof DamagedDisk) disk.discard();
      disk.close();
      if (codeOf((error as Error).cause) === 'SQLITE_BUSY') return undefined;
      throw error;
    }
  }

  /** The offset of the changelog before which every record has been applied. */
  get next(): number {
    return this.#rows<[number]>('SELECT CAST(next AS INTEGER) FROM mark')[0]?.[0] ?? 0;
  }

  /** What this file could grow by, and what lies unused within it. */
  get freeBytes(): { shared: number; own: number } {
    const { bavail, bsize } = this.#guarded(() => statfsSync(this.#folder));
    return { shared: bavail * bsize, own: FILE_PAGE_BYTES * this.#rows<[number]>('PRAGMA disk.freelist_count')[0][0] };
  }

  get(key: number): Buffer | undefined {
    const read = (): unknown =>
      this.#statement('SELECT CAST(value AS BLOB) AS value FROM copy WHERE key = ?').get([key]);
    const value = (this.#guarded(read) as { value: unknown } | undefined)?.value;
    return Buffer.isBuffer(value) ? value : undefined;
  }

  /** The next `limit` values below a key, in descending order. */
  below(key: number, limit: number): Change[] {
    // Each column is an expression: libsql aborts the process if a damaged file gives a plain one a type that is not text.
    const sql = 'SELECT key + 0, CAST(value AS BLOB) FROM copy WHERE key < ? ORDER BY key DESC LIMIT ?';
    return this.#rows<[number, ArrayBuffer | null]>(sql, key, limit).map(([found, value]) => [
      found,
      Buffer.from(value ?? new ArrayBuffer(0)),
    ]);
  }

  /** Applies all of the changes or none. */
  write(changes: Iterable<Change>, next: number): void {
    this.#guarded(() => {
      const put = this.#statement('REPLACE INTO copy VALUES (?, ?)');
      const remove = this.#statement('DELETE FROM copy WHERE key = ?');
      this.#database.exec('BEGIN');
      for (const [key, value] of changes) {
        if (value.length > 0) put.run([key, value]);
        else remove.run([key]);
      }
      this.#statement('REPLACE INTO mark VALUES (0, ?)').run([next]);
      this.#database.exec('COMMIT');
    });
  }

  /** Goes on with an empty file. */
  clear(): void {
    this.discard();
    this.#attach();
  }

  /** Deletes the file. */
  discard(): void {
    this.close();
    for (const ending of ['', '-journal']) this.#guarded(() => rmSync(this.#path + ending, { force: true }));
  }

  /** Closing twice is harmless. */
  close(): void {
    this.#statements.clear();
    if (!this.#isAttached) return;
    this.#isAttached = false;
    this.#guarded(() => this.#database.exec(this.#database.inTransaction ? 'ROLLBACK; DETACH disk' : 'DETACH disk'));
  }

  /** The file is attached to an empty database because libsql's own `close` keeps it locked until garbage is collected. */
  #attach(): void {
    this.#guarded(() => {
      this.#database.exec('PRAGMA locking_mode = EXCLUSIVE');
      this.#database.prepare('ATTACH ? AS disk').run([this.#path]);
      this.#isAttached = true;
      this.#database.exec(SET_UP);
    });
  }

  #rows<Row>(sql: string, ...values: number[]): Row[] {
    return this.#guarded(() => this.#statement(sql).raw().all(values) as Row[]);
  }

  #statement(sql: string): Sqlite.Statement<unknown[]> {
    const statement = this.#statements.get(sql) ?? this.#database.prepare<unknown[]>(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  /** A fault of the disk may pass, so the task tries again from its last commit. */
  #guarded<T>(work: () => T): T {
    try {
      return work();
    } catch (cause) {
      const mayPass = PASSING_FAULT.test(codeOf(cause));
      const message = `Cannot use the join's file ${this.#path}: ${messageOf(cause)}`;
      throw new (mayPass ? BrokerError : DamagedDisk)(message, { cause });
    }
  }
}

/** The files hold events, so the default folder, whose name anyone can guess, must be this user's alone. */
function prepareFolder(stateDir: string | undefined): string {
  const user = process.getuid?.();
  const folder = stateDir ?? join(tmpdir(), `hrvfl-${user ?? 'state'}`);
  const refusal = (why: string): string => `Cannot keep the join in ${folder}: ${why}. Name a folder with --state-dir.`;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new (codeOf(error) === 'ENOSPC' ? BrokerError : SetupError)(refusal(messageOf(error)));
  }
  const { uid, mode } = lstatSync(folder);
  if (stateDir !== undefined || user === undefined || (uid === user && (mode & 0o077) === 0)) return folder;
  throw new SetupError(refusal('other users can reach it'));
}

function codeOf(error: unknown): string {
  return String((error as { code?: unknown } | undefined)?.code);
}
