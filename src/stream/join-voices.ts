// An event may be labelled by several sources and by an audit. Each of those is a voice, and has one label at a time.
import type { GivenLabel, Labels } from './join-types.ts';

const MOST_VOICES = 64;
/** In the sources and classes of the labels beside the latest, which bounds what an entry takes to store. */
const MOST_CHARACTERS = 4096;

export function isSameVoice(a: GivenLabel, b: GivenLabel): boolean {
  return (a.source ?? null) === (b.source ?? null) && (a.auditOf == null) === (b.auditOf == null);
}

/** Oldest first. */
export function labelsOf<L>(held: Partial<Labels<L>> | { state: 'expired' }): L[] {
  return 'label' in held && held.label ? [...(held.others ?? []), held.label] : [];
}

/** The labels that stay beside a new one, and any that there is no room for. Null if it only repeats its voice. */
export function withLabel<L extends GivenLabel>(held: Labels<L>, label: L): { others?: L[]; pushedOut: L[] } | null {
  const labels = labelsOf(held);
  const earlier = labels.find((each) => isSameVoice(each, label));
  if (earlier && String(label.label) === String(earlier.label) && (!label.trusted || earlier.trusted)) return null;
  const others = labels.filter((each) => each !== earlier);
  const pushedOut: L[] = [];
  while (others.length >= MOST_VOICES || charactersOf(others) > MOST_CHARACTERS) pushedOut.push(others.shift() as L);
  return { others: others.length > 0 ? others : undefined, pushedOut };
}

/** Silence is learned once, so an event that several voices report must weigh no more than one. */
export function sharingWeight<L extends GivenLabel>({ label, others }: Labels<L>, event: unknown): Labels<L> {
  if (others === undefined) return { label };
  const usual = (event as { weight?: number } | null)?.weight ?? 1;
  const shared = (each: L): L => ({ ...each, weight: (each.weight ?? usual) / (others.length + 1) });
  return { label: shared(label), others: others.map(shared) };
}

function charactersOf(labels: GivenLabel[]): number {
  return labels.reduce((sum, { label, source, auditOf }) => sum + `${label}${source ?? ''}${auditOf ?? ''}`.length, 0);
}
