/** The bits of the ways in which a column's values are read, beside the way that their type gives. */
export const Reading = {
  /** A number is also a category. */
  Code: 1,
  /** A number is also a Unix time. */
  Time: 2,
  /** A single word is also text. */
  Text: 4,
  /** A category value gets no weights of its own, and no place in trees and crosses, until it comes again. */
  OneOff: 8,
} as const;

export const NUMBER_READINGS: number = Reading.Code | Reading.Time;
