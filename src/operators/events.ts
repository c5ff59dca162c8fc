import type { InputError } from '../errors.ts';
import type { EventId } from '../stream/join-types.ts';
import type { Features, Label, LearnOptions, Prediction } from '../types.ts';

export interface StreamEvent extends Omit<LearnOptions, 'source'> {
  id?: EventId | null;
  features: Features;
  /** Without one, the event is only predicted. */
  label?: Label | null;
  /** Who gave the label, if this is a number or a name of up to 200 characters. Anything else is left to you. */
  source?: unknown;
}

export interface LabelEvent extends Pick<StreamEvent, 'weight' | 'trusted' | 'source' | 'auditOf'> {
  id: EventId;
  label: Label;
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

export type Predicted<E> = With<Accepted<E>, { prediction: Prediction }>;

/** `suspicion` is the probability that the event's label is wrong, or null if it had none. */
export type Learned<E> = With<Accepted<E>, { prediction: Prediction; suspicion: number | null }>;

/** An event for a person to check. With its `label` filled in, it is learned as a correction or an audit. */
export type ToReview<E> = With<
  Accepted<E>,
  { label: null; givenLabel: Label | null; trusted: true; auditOf: Label | undefined }
>;

export interface JoinedFields<L = Label> {
  label: L;
  weight: number | undefined;
  trusted: boolean | undefined;
  auditOf: Label | undefined;
  late: true;
  /** Milliseconds from the event to this label. */
  delay: number;
  /** The event has been emitted before, with the label that this one replaces. */
  correction: boolean;
}

type OwnLabel<E> = 'label' extends keyof E ? NonNullable<E['label' & keyof E]> : never;

/** An event of type `E` with its own label, or with one from a record of type `L`. */
export type Joined<E, L extends LabelEvent> = With<Accepted<E>, JoinedFields<L['label'] | OwnLabel<Accepted<E>>>>;
