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
    const own = [...free.values()].filter((each) => names.has(nameOf(each)));
    // Its sure part of every topic comes first, or odd partitions could fill its quota. The dearest never waits.
    for (const round of [Math.floor, Math.ceil]) {
      for (const place of own) {
        const fair = place === places[0] ? 1 : round(ofTopic(places, place.topic) / members.length);
        const isKept = ofTopic(share, place.topic) < fair && share.length < quota;
        if (isKept && free.delete(nameOf(place))) share.push(place);
      }
    }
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
