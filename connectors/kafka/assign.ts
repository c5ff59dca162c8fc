import { nameOf, type TopicPartition } from './client/types.ts';

/**
 * Deals partitions out evenly while moving as few as possible. A member with too many keeps those that come first in
 * `places`, so list first what is dearest to move.
 */
export function assignSticky(
  places: TopicPartition[],
  held: Map<string, TopicPartition[]>,
): Map<string, TopicPartition[]> {
  const free = new Map(places.map((place) => [nameOf(place), place]));
  const members = [...held].sort(([, a], [, b]) => b.length - a.length);
  const shares = members.map(([id, holding], rank) => {
    const quota = Math.floor(places.length / members.length) + Number(rank < places.length % members.length);
    const names = new Set(holding.map(nameOf));
    const share = [...free.values()].filter((place) => names.has(nameOf(place))).slice(0, quota);
    for (const place of share) free.delete(nameOf(place));
    return { id, quota, share };
  });
  for (const place of free.values()) {
    const open = shares.filter(({ share, quota }) => share.length < quota);
    open.reduce((least, next) => (next.share.length < least.share.length ? next : least)).share.push(place);
  }
  return new Map(shares.map(({ id, share }) => [id, share]));
}
