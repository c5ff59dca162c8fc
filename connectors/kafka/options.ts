import {
  aBoolean,
  aFunction,
  aSignal,
  aString,
  type Check,
  isRecord,
  mustBe,
  numberIn,
  valueThat,
} from '../../src/options/checks.ts';
import type { OptionTable } from '../../src/options/table.ts';
import { type ClientOptions, parseAddress } from './client/types.ts';
import { type Log, silent } from './log.ts';

/** What a member of a consumer group can be told, in `fromKafka` and in the pipeline alike. */
export interface MemberOptions {
  /** In milliseconds. */
  sessionTimeout?: number;
  skipLost?: boolean;
  /** Abort it for a clean stop, which commits what is in hand. It also ends a wait for the cluster. */
  signal?: AbortSignal;
  log?: Log;
}

export const aTopicName: Check<string> = valueThat(
  (name) => typeof name === 'string' && /^[\w.-]{1,249}$/.test(name) && name !== '.' && name !== '..',
  mustBe('1 to 249 letters, digits, dots, dashes or underscores'),
);

export const aTime: Check<Date | number> = valueThat(
  (time) => (time instanceof Date || typeof time === 'number') && new Date(time).getTime() >= 0,
  mustBe('a date, or milliseconds since 1970'),
);

function brokersProblem(brokers: unknown): string | undefined {
  if (!Array.isArray(brokers) || brokers.length === 0) return 'must be a list of host:port';
  const bad = brokers.findIndex((broker) => typeof broker !== 'string' || !parseAddress(broker));
  return bad < 0 ? undefined : `Broker ${bad + 1} must be given as host:port`;
}

/** No message here repeats its value, which could hold a password or a key. */
export const CLIENT_OPTIONS: OptionTable<ClientOptions> = {
  brokers: {
    check: valueThat(
      (brokers) => brokersProblem(brokers) === undefined,
      ({ input }) => brokersProblem(input) ?? '',
    ),
    required: true,
    flag: '--brokers <hosts>',
    help: 'host:port, separated by commas',
    heading: 'Topics:',
  },
  ssl: {
    check: valueThat(
      (ssl) => typeof ssl === 'boolean' || isRecord(ssl),
      'must be true, false or a record of TLS options',
    ),
    byReference: true,
  },
  sasl: {
    check: valueThat(
      (sasl) => isRecord(sasl) && typeof sasl.mechanism === 'string',
      'must be a record with a mechanism',
    ),
    byReference: true,
  },
  clientId: { check: aString },
};

export const MEMBER_OPTIONS = {
  sessionTimeout: {
    check: numberIn(2000, 1_800_000),
    default: 10_000,
    flag: '--session-timeout <time>',
    help: 'when a silent worker is replaced',
  },
  skipLost: {
    check: aBoolean,
    default: false,
    flag: '--skip-lost',
    help: 'go on when retention has deleted records that were not read yet',
  },
  signal: { check: aSignal, byReference: true },
  log: { check: aFunction<Log>(), default: silent },
} satisfies OptionTable<MemberOptions>;
