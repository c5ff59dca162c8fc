import type { FetchedPartition, FetchedRecord } from './wire.ts';

/** The records of a fetch that belong to no aborted transaction, without the transactions' markers. */
export function committedRecords({ messages, abortedTransactions }: FetchedPartition): FetchedRecord[] {
  const upcoming = abortedTransactions
    .map(({ producerId, firstOffset }) => ({ producerId, firstOffset: Number(firstOffset) }))
    .sort((a, b) => b.firstOffset - a.firstOffset);
  const aborting = new Set<string>();
  return messages.filter(({ offset, isControlRecord, key, batchContext: { producerId, inTransaction } }) => {
    while (upcoming.length > 0 && upcoming[upcoming.length - 1].firstOffset <= Number(offset)) {
      aborting.add((upcoming.pop() as { producerId: string }).producerId);
    }
    if (!isControlRecord) return !(inTransaction && aborting.has(producerId));
    // A marker's key is a version and a type, of which 0 is an abort.
    if (key?.readInt16BE(2) === 0) aborting.delete(producerId);
    return false;
  });
}
