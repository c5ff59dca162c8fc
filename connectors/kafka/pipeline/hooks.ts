import { InputError } from '../../../src/errors.ts';
import { nameOf, type Position } from '../client/types.ts';
import { BrokerError, messageOf } from '../errors.ts';

/** The network's and TLS's failures, a bad address, and the machine's running out of something. `UND_ERR` is `fetch`'s. */
const OUTAGE_CODES =
  /^(ECONN\w+|ENET\w+|EHOST\w+|EAI_\w+|ENOTFOUND|ETIMEDOUT|ETIMEOUT|ESERVFAIL|EPIPE|EPROTO|EADDRNOTAVAIL|EAGAIN|E[MN]FILE|ENOMEM|ENOBUFS|UND_ERR\w*|ERR_(TLS|SSL)_\w+|\w*CERT\w*|UNABLE_TO_\w+|ERR_INVALID_URL)$/;
const OUTAGE_STATUSES = /^(40[1378]|429|5\d\d)$/;
/** `fetch` gives no code when it refuses an address with a password in it. */
const OUTAGE_MESSAGES = /^(fetch failed|Request cannot be constructed from a URL)/;
const LONGEST_MESSAGE = 2000;
export const MAX_FAILURES = 10;
export const HOOKS = ['decodeEvent', 'decodeLabel', 'encodePrediction'] as const;

/** Calls a user's hook, and tells a bad record, which is an InputError, from a hook that is out of order. */
export class Hook {
  readonly #name: string;
  readonly #maxFailures: number;
  readonly #failedInARow = new Set<string>();

  /** When `maxFailures` records in a row fail, for no reason that is known, the fault is taken to be the hook's. */
  constructor(name: string, maxFailures: number = MAX_FAILURES) {
    this.#name = name;
    this.#maxFailures = maxFailures;
  }

  async call<T>(record: Position, call: () => T | Promise<T>): Promise<T> {
    try {
      const result = await call();
      if (this.#failedInARow.size > 0) this.#failedInARow.clear();
      return result;
    } catch (error) {
      throw this.#faultOf(error, record);
    }
  }

  #faultOf(error: unknown, record: Position): Error {
    const cause = withoutSecrets(messageOf(error));
    const isOutage = outageIn(error);
    if (
      isOutage === undefined &&
      this.#failedInARow.add(`${nameOf(record)} ${record.offset}`).size >= this.#maxFailures
    ) {
      const way = 'If the records are at fault, raise --max-failures';
      return new BrokerError(`${this.#name} failed for ${this.#maxFailures} records in a row: ${cause}. ${way}`);
    }
    return new (isOutage ? BrokerError : InputError)(`${this.#name} failed: ${cause}`);
  }
}

/** Takes the user, password and query out of addresses, and the tokens out of authorization headers. */
function withoutSecrets(text: string): string {
  // Cut twice: a message may quote a whole record, and the first cut may leave half a secret.
  return text
    .slice(0, 2 * LONGEST_MESSAGE)
    .replace(/(?<=:\/\/)\S*@/g, '***@')
    .replace(/(?<![^\s"'])[^\s:"'/]+:[^\s"']+@/g, (found) => (found.includes('://') ? found : '***@'))
    .replace(/(?<=:\/\/[^\s?]{1,2000}\?)\S+/g, '***')
    .replace(/\b(Basic|Bearer) [\w.~+/=-]{8,}/g, '$1 ***')
    .slice(0, LONGEST_MESSAGE);
}

/** Undefined if the error does not tell. */
function outageIn(error: unknown, depth: number = 0): boolean | undefined {
  if (typeof error !== 'object' || error === null || depth > 5) return undefined;
  const { retriable, syscall, name, code, message, status, statusCode, cause, errors } = error as Record<
    string,
    unknown
  >;
  if (typeof retriable === 'boolean') return retriable;
  if (name === 'InputError') return false;
  if (syscall === 'connect' || name === 'TimeoutError' || OUTAGE_CODES.test(String(code))) return true;
  if (OUTAGE_STATUSES.test(String(status ?? statusCode)) || OUTAGE_MESSAGES.test(String(message))) return true;
  return outageIn(Array.isArray(errors) ? errors[0] : cause, depth + 1);
}
