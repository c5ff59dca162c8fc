import type { GivenLabel } from '../../../src/stream/join-types.ts';
import type { LearnOptions } from '../../../src/types.ts';

/** A label with all that its record may say of it. */
export type SentLabel = GivenLabel & Pick<LearnOptions, 'answered'>;

export function isBare({ weight, trusted, source, auditOf }: SentLabel): boolean {
  return weight === undefined && trusted === undefined && source === undefined && auditOf === undefined;
}
