import type { BatchedHeads } from './batched-heads.ts';
import { CellHead } from './cell-head.ts';
import { FastHeads } from './fast-heads.ts';
import type { Head, HeadContext } from './head.ts';
import { CrossHead } from './keyed/cross-head.ts';
import { TextHead } from './keyed/text-head.ts';
import { PlainHead } from './plain-head.ts';
import { SlowHeads } from './slow-heads.ts';
import { TailHead } from './tail-head.ts';
import { TokenHead } from './token-head.ts';
import { TreeHead } from './trees/tree-head.ts';

/** A value of the `heads` option, or the heads that learn from checked labels alone. */
export type Mode = HeadContext['options']['heads'] | 'checked';

/** The H-RVFL heads for each mode. Each row of the feature map gets a bank of them. */
const BANKS: Record<Mode, new (context: HeadContext, layer: number) => BatchedHeads> = {
  blend: SlowHeads,
  plain: PlainHead,
  checked: SlowHeads,
};

/**
 * The other heads, in the order in which they are scored and given lanes. Each gets the first bank, which it may correct.
 * Heads that fill whole vectors come first, so that their lanes are aligned.
 */
const HEADS: { type: new (context: HeadContext, base: BatchedHeads) => Head; modes: Mode[] }[] = [
  { type: FastHeads, modes: ['blend'] },
  { type: TokenHead, modes: ['blend', 'plain', 'checked'] },
  { type: TailHead, modes: ['blend', 'plain'] },
  { type: CellHead, modes: ['blend'] },
  { type: TextHead, modes: ['blend', 'checked'] },
  { type: CrossHead, modes: ['blend', 'checked'] },
  { type: TreeHead, modes: ['blend'] },
];

export function createHeads(context: HeadContext, mode: Mode): [BatchedHeads, ...Head[]] {
  const [base, ...banks] = context.map.rows.map((_, layer) => new BANKS[mode](context, layer));
  const others = HEADS.filter(({ modes }) => modes.includes(mode)).map(({ type }) => new type(context, base));
  return [base, ...banks, ...others];
}
