import { Loss, slope } from './loss';
import { splat } from './simd';

/** The label of the row just scored, and the loss that the heads learn it by. */
@unmanaged
export class Lesson {
  label: i32;
  weight: f32;
  /** A trusted label pulls however wrong it looks. */
  trusted: bool;
  late: bool;
  loss: Loss;
  a: f32;
  epsilon: f32;
  oneSided: bool;

  @inline target(output: i32): f32 {
    return select<f32>(1, -1, output == this.label);
  }

  /** The loss's derivative at four scores of one output, each with its own multiple of the shape. */
  @inline slopes(scores: v128, output: i32, shapes: v128): v128 {
    const a = f32x4.mul(shapes, splat(this.trusted ? 0 : this.a));
    return slope(this.loss, scores, this.target(output), a, this.epsilon, this.oneSided);
  }
}
