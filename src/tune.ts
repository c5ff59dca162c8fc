/** The learner's constants. */
// biome-ignore format: a table
export const TUNE: Record<string, number> = {
  indicator: 1, knee: 0.06, limit: 8, winsor: 4, maxIndicators: 256, earn: 8,
  wMin: 0.4, bias: 1, dense: 1, sparseShare: 0.75, fanEvery: 48, links: 128, lengthGain: 3,
  memory: 20000, maxStride: 128, strideEvery: 2048, refresh: 0.3, maxRefresh: 131072, maxBoost: 4,
  youngBatch: 512, youngGrow: 4, batchEvery: 32, restartAge: 1, biasRidge: 1,
  shape0: 1, ridge0: 1, link0: 1, gain0: 3, window0: 100000,
  shape1: 0.5, ridge1: 0.05, link1: 0.05, gain1: 3, window1: 10000,
  shape2: 2.5, ridge2: 20, link2: 2, gain2: 8, window2: 100000,
  shape3: 0.5, ridge3: 0.25, link3: 0.25, gain3: 3, window3: 1000,
  fshape0: 1, fshape1: 0.5, frate0: 0.15, frate1: 1, frate2: 1, frate3: 0.15, leak0: 0.001, leak1: 0.00001,
  sparseWindow: 1000, tokenRidge0: 4, tokenRidge1: 60, tailRidge: 500,
  sizeRate: 0.002, earlyLoose: 0, loose: 0.0001, low: -0.3, biasRate: 0, givenBias: 0.002,
  mean0: 0.4, mean1: 0.3, mean2: 0.4, mean3: 0.1, dev0: 0.5, dev1: 0.5, dev2: 0.5, dev3: 0.3,
  fmean0: 0.1, fmean1: 0.1, fmean2: 0, fmean3: 0, fdev0: 0.3, fdev1: 0.3, fdev2: 0.3, fdev3: 0.3,
  tmean: 0.2, tdev: 0.5, nmean: 0.2, ndev: 0.3, nhigh: 0.9,
  reachGain: 4, runRate: 0.15, wake: 3.5, flow: -1, thinAfter: 1e9, cgain: 2, cloose: 0.0003, cdev: 0.5,
  leastSkill: 0.15, leastCaution: 0.05, adapt: 0.5,
  margins: 0, eager0: 0, eager1: 0, eager2: 0, eager3: 0,
  confirm: 10, slack: 0.1, alarm: 60, grace: 600,
  anchors: 0.2, barRate: 0.01, jump: 20, noiseWindow: 1000,
};
