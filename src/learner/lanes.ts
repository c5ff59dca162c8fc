// The columns of the scores table, and of the blend's parameters. The fast heads' four come after the slow ones, so
// that the blend can leave them off while they sleep.

export const TOKEN_LANE = 0;
export const TAIL_LANE = 1;
export const CELL_LANE = 2;
/** Holds no score: its parameter is the share of labels that are drawn at random. */
export const NOISE_LANE = 3;
/** Four lanes for each bank. The first is the head that the others correct. */
export const SLOW_LANE = 4;
