import { nameOf, type TopicPartition } from './client/types.ts';

/**
 * Deals partitions out evenly while moving as few as possible. A member with too many keeps those that come first in
 * `places`, so list first what is dearest to move. Each topic is spread too, since each is another kind of work.
 */
export function assignSticky(
  places: TopicPartition[],
  held: Map<string, TopicPartition[]>,
): Map<string, TopicPartition[]> {
  const free = new Map(places.map((place) => [nameOf(place), place]));
  const members = [...held].sort(([, a], [, b]) => b.length - a.length);
  const ofTopic = (list: TopicPartition[], topic: string): number => list.filter((each) => each.topic === topic).length;
  const shares = members.map(([id, holding], rank) => {
    const quota = Math.floor(places.length / members.length) + Number(rank < places.length % members.length);
    const names = new Set(holding.map(nameOf));
    const share: TopicPartition[] = [];
    for (const place of [...free.values()].filter((each) => names.has(nameOf(each)))) {
      const isFair = ofTopic(share, place.topic) < ofTopic(places, place.topic) / members.length;
      if (isFair && share.length < quota) share.push(place);
    }
    for (const place of share) free.delete(nameOf(place));
    return { id, quota, share };
  });
  for (const place of free.values()) {
    const open = shares.filter(({ share, quota }) => share.length < quota);
    const load = ({ share }: (typeof open)[number]): number =>
      ofTopic(share, place.topic) * places.length + share.length;
    open.reduce((least, next) => (load(next) < load(least) ? next : least)).share.push(place);
  }
  return new Map(shares.map(({ id, share }) => [id, share]));
}
