/** The most classes, sources or inputs that get series of their own. */
export const MAX_NAMED_SERIES = 50;
const MAX_NAME_BYTES = 200;

/** A user's name for something, cut short and put through UTF-8 as the scrape will be. Several may come out alike. */
export function labelValue(text: string): string {
  return Buffer.from(text).toString('utf8', 0, MAX_NAME_BYTES);
}

/** The first items by their names as label values, with no name twice. */
export function firstByName<Item>(items: readonly Item[], nameOf: (item: Item) => string): [string, Item][] {
  const named = items.slice(0, MAX_NAMED_SERIES).map((item): [string, Item] => [labelValue(nameOf(item)), item]);
  return named.filter(([name], at) => named.findIndex(([other]) => other === name) === at);
}
