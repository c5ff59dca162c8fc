/** The log of a likelihood ratio that chance gives about once in fifty million tries. */
const CONVINCING = 16;

/** A share of so many sampled values. */
export interface Share {
  share: number;
  of: number;
}

export function shareOf(count: number, of: number): Share {
  return { share: of > 0 ? count / of : 0, of };
}

function entropy({ share, of }: Share): number {
  return share <= 0 || share >= 1 ? 0 : -of * (share * Math.log(share) + (1 - share) * Math.log(1 - share));
}

/** Whether `high` is above `low` by at least `margin`, and by more than sampling explains (a G-test). */
export function exceeds(high: Share, low: Share, margin: number): boolean {
  if (high.share - low.share <= margin) return false;
  const pooled = shareOf(high.share * high.of + low.share * low.of, high.of + low.of);
  return entropy(pooled) - entropy(high) - entropy(low) > CONVINCING;
}
