import { BrokerError, SetupError } from '../errors.ts';

interface ClientFault extends Error {
  type?: string;
  code?: string | number;
  errors?: ClientFault[];
}

/** The broker answered "not here" or "not yet", so no copy of the request is still on its way. */
const TRY_AGAIN = new Set([
  'CONCURRENT_TRANSACTIONS',
  'GROUP_COORDINATOR_NOT_AVAILABLE',
  'GROUP_LOAD_IN_PROGRESS',
  'LEADER_NOT_AVAILABLE',
  'NOT_CONTROLLER',
  'NOT_COORDINATOR_FOR_GROUP',
  'NOT_ENOUGH_REPLICAS',
  'NOT_ENOUGH_REPLICAS_AFTER_APPEND',
  'NOT_LEADER_FOR_PARTITION',
  'OFFSET_NOT_AVAILABLE',
  'REQUEST_TIMED_OUT',
  'UNKNOWN_TOPIC_OR_PARTITION',
]);

const NEEDS_A_PERSON =
  /AUTHORIZATION_FAILED|SASL_AUTHENTICATION|SASL_MECHANISM|TOO_LARGE|POLICY_VIOLATION|UNSUPPORTED_|INCONSISTENT_GROUP|INVALID_(TOPIC|RECORD|CONFIG|REPLICATION|GROUP_ID|SESSION_TIMEOUT|TRANSACTION_TIMEOUT)/;

/** The error with its causes, outermost first: kafkajs wraps errors in layers. */
function layers(error: unknown): ClientFault[] {
  if (!(error instanceof Error)) return [];
  const fault: ClientFault = error;
  return [fault, ...layers(fault.errors?.[0] ?? fault.cause)];
}

/** Kafka's name for the error, if a broker sent it. */
export function errorType(error: unknown): string | undefined {
  return layers(error).find(({ type }) => type !== undefined)?.type;
}

export function isWorthRepeating(error: unknown): boolean {
  return TRY_AGAIN.has(errorType(error) ?? '');
}

/** Turns what kafkajs threw into a BrokerError or a SetupError that says what was being done. */
export function explain(action: string, error: unknown): Error {
  if (error instanceof BrokerError || error instanceof SetupError) return error;
  const faults = layers(error);
  const type = errorType(error);
  const message = `Cannot ${action}: ${faults.at(-1)?.message ?? String(error)}${type ? ` (${type})` : ''}`;
  const lasting =
    NEEDS_A_PERSON.test(type ?? '') || faults.some(({ name }) => name === 'KafkaJSSASLAuthenticationError');
  return new (lasting ? SetupError : BrokerError)(message, { cause: error });
}
