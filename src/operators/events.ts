import type { InputError } from '../errors.ts';
import type { EventId } from '../stream/join-types.ts';
import type { Features, Label, LearnOptions, Prediction } from '../types.ts';

export interface StreamEvent<L extends Label = Label> extends Omit<LearnOptions<L>, 'source' | 'answered'> {
  id?: EventId | null;
  features: Features;
  /** Without one, the event is only predicted. */
  label?: L | null;
  /** Who gave the label, if this is a number or a name of up to 200 characters. Anything else is left to you. */
  source?: unknown;
  /** Read only beside `auditOf`: what the model answered when it first met the event. */
  answered?: unknown;
}

export interface LabelEvent<L extends Label = Label>
  extends Pick<StreamEvent<L>, 'weight' | 'trusted' | 'source' | 'auditOf' | 'answered'> {
  id: EventId;
  label: L;
}

/** `E` with `Fields` added, in place of any that it had. Each member of a union is kept apart. */
export type With<E, Fields> = E extends unknown
  ? [keyof E & keyof Fields] extends [never]
    ? E & Fields
    : { [K in keyof E as K extends keyof Fields ? never : K]: E[K] } & Fields
  : never;

export interface Rejection {
  prediction: null;
  error: InputError;
}

/** An event that could not be used, and why. Tell it from the others by `prediction === null`. */
export type Rejected<E> = E extends Rejection ? E : With<E, Rejection>;

export type Accepted<E> = Exclude<E, Rejection>;

export type Predicted<E, L extends Label = Label> = With<Accepted<E>, { prediction: Prediction<L> }>;

/** `suspicion` is the probability that the event's label is wrong, or null if it had none. */
export type Learned<E, L extends Label = Label> = With<
  Accepted<E>,
  { prediction: Prediction<L>; suspicion: number | null }
>;

/** An event for a person to check. With its `label` filled in, it is learned as a correction or an audit. */
export type ToReview<E> = With<
  Accepted<E>,
  { label: null; givenLabel: LabelIn<Accepted<E>> | null; trusted: true; auditOf: LabelIn<Accepted<E>> | undefined }
>;

export interface JoinedFields<L = Label, Audited = L> {
  label: L;
  weight: number | undefined;
  trusted: boolean | undefined;
  auditOf: Audited | undefined;
  late: true;
  /** Milliseconds from the event to this label. */
  delay: number;
  /** The event has been emitted before, with the label that this one replaces. */
  correction: boolean;
}

type LabelIn<E, Field = 'label'> = E extends unknown ? NonNullable<E[Field & keyof E]> : never;

/** A `LabelJoin` may have any default label or none, which says nothing of the labels' type. */
type Named<Default> = Label extends Default ? never : Default;

/** An event of type `E` with its own label, one from a record of type `L`, or the default label. */
export type Joined<E, L extends LabelEvent, Default = never> = With<
  Accepted<E>,
  JoinedFields<LabelIn<L | Accepted<E>> | Named<Default>, LabelIn<L | Accepted<E>, 'auditOf'>>
>;
