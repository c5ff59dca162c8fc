import { JoinRules, type LostLabels } from '../../../src/stream/join-rules.ts';
import type { HeldEvent, HeldLabel } from '../stored/join-pages.ts';

/** The join's rules for a PagedStore, which can choose what to give up only among entries that are in pages. */
export class DiskJoin extends JoinRules<HeldEvent, HeldLabel> {
  declare lostLabels: LostLabels | null;

  /** Gives up one entry if the limits need it, and says whether they did. Seal the store first. */
  override evictOne(): boolean {
    return super.evictOne();
  }

  protected override makeRoom(): void {}
}
