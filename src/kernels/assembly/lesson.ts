import { Loss, slope } from './loss';
import { addProduct, splat } from './simd';
import { Table } from './table';

/** The label of the row just scored, and the loss that the heads learn it by. */
@unmanaged
export class Lesson {
  label: i32;
  /** What the row weighs for the heads, and what it weighed before balancing. */
  weight: f32;
  givenWeight: f32;
  /** A trusted label pulls however wrong it looks. */
  trusted: bool;
  /** It is trusted, and its row was picked at random. */
  audited: bool;
  late: bool;
  /** The heads have learned this row before. */
  isRepeat: bool;
  /** From 0 to 1: how far the label's source is believed. */
  trust: f32;
  /** How likely the label is for a member of another class, over how likely it is for one of its own. */
  doubt: f32;
  /** Under known flip rates, the heads learn each class's chance of being the true one, in place of the label. */
  isSoft: bool;
  truths: Table;
  loss: Loss;
  a: f32;
  epsilon: f32;
  oneSided: bool;

  @inline get isBelieved(): bool {
    return this.trust > 0.5;
  }

  @inline target(output: i32): f32 {
    return select<f32>(1, -1, output === this.label);
  }

  /** The loss's derivative at four scores of one output, each with its own multiple of the shape. */
  @inline slopes(scores: v128, output: i32, shapes: v128): v128 {
    const a = f32x4.mul(shapes, splat(this.trusted ? 0 : this.a));
    if (this.isSoft) return this.softSlopes(scores, this.truths.get(0, output), a);
    return slope(this.loss, scores, this.target(output), a, this.epsilon, this.oneSided);
  }

  softSlopes(scores: v128, chance: f32, a: v128): v128 {
    const against = slope(this.loss, scores, -1, a, this.epsilon, this.oneSided);
    const towards = slope(this.loss, scores, 1, a, this.epsilon, this.oneSided);
    return addProduct(against, splat(chance), f32x4.sub(towards, against));
  }
}
