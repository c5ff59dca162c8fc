// The columns of the scores table, and of the blend's parameters.

export const FAST_LANE = 0;
export const TOKEN_LANE = 4;
export const TAIL_LANE = 6;
/** Holds no score: its parameter is the share of labels that are drawn at random. */
export const NOISE_LANE = 7;
/** Four lanes for each bank of slow heads. */
export const SLOW_LANE = 8;
