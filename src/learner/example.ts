/** What the heads need to know about the row just scored. */
export interface Example {
  /** The index of its class. */
  label: number;
  weight: number;
  /** Multiplies the loss's shape: 1, or 0 for a trusted label, which then pulls however wrong it looks. */
  doubt: number;
  late: boolean;
}
