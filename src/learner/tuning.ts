/**
 * Every tuning constant of the online learner, by group and name. They are not options, and snapshots do not hold them.
 * A "rate" is the weight of the newest value in a running mean.
 */
export const TUNING = {
  // The four slow heads. The shape, and the ridges on hidden units and on direct links, are multiples of those that the
  // options give. A head's step is gain/t until t reaches its window.
  steady: { shape: 0.7, ridge: 0.65, linkRidge: 3, gain: 3, window: 100_000 },
  supple: { shape: 0.35, ridge: 0.02, linkRidge: 0.02, gain: 4, window: 13_000 },
  robust: { shape: 2.4, ridge: 200, linkRidge: 4.5, gain: 7, window: 100_000 },
  young: { shape: 0.5, ridge: 0.16, linkRidge: 0.23, gain: 4.5, window: 1400 },

  slow: {
    /** A batch is this share of the rows so far: small beside what the heads know, so its delay costs nothing. */
    batchShare: 1 / 32,
    /** A renewed young head needs small batches: they are sized as for this many rows, and regrow this much faster. */
    renewedRows: 1024,
    regrowth: 8,
    /** The factors are made after so many rows, and remade when the rows have grown by this share or by this many. */
    firstRefresh: 8,
    refreshGrowth: 1,
    longestRefresh: 262_144,
    /** New inputs wait no more rows than this for a factor that covers them. */
    widenedRefresh: 1024,
    /** Adopted weights wait for a factor from this many rows, since a blind step would spoil them. */
    adoptedRefresh: 256,
    /** A head that is younger than its factor steps at most this much further. */
    mostSpeedUp: 4,
    /** A step that would lower the loss by more than this, and this much for each row, is checked against every row. */
    boldGain: 8,
    boldGainARow: 0.05,
  },

  moment: {
    /** The second moment takes every row at first, then one fewer in each so many, down to one in `mostStride`. */
    strideEvery: 2048,
    mostStride: 256,
    /** The longer the stream, the thinner its sample, so the memory in rows grows by this share of them. */
    firstMemory: 20_000,
    memoryGrowth: 0.5,
    longestMemory: 400_000,
  },

  plain: {
    /** The step halves over this many batches, and goes on as 1/t down to the floor. */
    halving: 1000,
    floor: 0.1,
    firstStep: 6,
    /** Batches grow by a row in so many steps. */
    stepsPerRow: 8,
  },

  fast: {
    correctionRate: 0.16,
    correctionShape: 0.5,
    correctionLeak: 1e-3,
    instantShape: 0.2,
    instantLeak: 4e-6,
    averageRate: 0.19,
    /** How fast the two weighted heads, and the two averages of labels, fade with the distance from the last row. */
    weightsFade: 0.15,
    labelsFade: 0.25,
    gapRate: 0.02,
    residualRate: 0.12,
    usualResidualRate: 0.004,
    runsRate: 1e-4,
    /** In standard errors by which runs of errors stand above chance. */
    wakeAbove: 3.5,
    sleepBelow: 1,
  },

  horizons: {
    /** A row gets half of each blend at this multiple of the usual squared distance between one row and the next. */
    reach: 3,
    /** The blend for rows ahead is fitted on rows that are not so far ahead, so its logits count for only this much. */
    farSureness: 0.8,
  },

  sparse: {
    tokenRidge: 7,
    tailRidge: 200,
    cellRidge: 5,
    /** Precision stops here, so that a weight can always follow a change. */
    mostPrecision: 1000,
    /** Adopted weights count as learned from this many rows each. */
    adoptedPrecision: 10,
  },

  // The two heads on hashed keys. The last two of each are the prior weights of its lanes; `KeyedTuning` explains the rest.
  text: {
    variance: 10,
    leastVariance: 0.01,
    entrySlope: 0.02,
    priorCount: 0.5,
    mostCount: 30_000,
    biasValue: 0.2,
    keyValue: 0,
    priorLength: 4,
    leastAdmitted: 0.125,
    admittedPerSurprise: 1,
    weightsMean: 0.7,
    countsMean: 2,
  },
  crosses: {
    variance: 2.5,
    leastVariance: 0.01,
    entrySlope: 0.02,
    priorCount: 3,
    mostCount: 30_000,
    biasValue: 1,
    keyValue: 0.125,
    priorLength: 0,
    leastAdmitted: 0.125,
    admittedPerSurprise: 1,
    weightsMean: 0.1,
    countsMean: 0.05,
  },

  crossDraws: {
    count: 32,
    /** A cross has up to so many bits. A number's test takes a fixed share, and a category what its values need, up to a limit. */
    mostBits: 14,
    numberBits: 2,
    categoryBits: 3,
    /** Redrawing slows so that the crosses drawn from this row on last, until it is one in `longestWait` rows. */
    settlingRows: 500,
    longestWait: 8192,
    /** From this row on, each redrawing drops up to so many crosses that took less than this off a row's log loss. */
    judgedFrom: 24_000,
    mostDropped: 8,
    leastWorth: 5e-5,
    /** The wait is then longer as one class outweighs the others, by at most the inverse of this. */
    leastMixture: 0.04,
    /** It tries so many new ones, which are coarse enough to show their worth by the next. */
    tried: 4,
    mostTriedBits: 6,
  },

  trees: {
    /** The prior weight of its lane. */
    mean: 0.2,
    biasVariance: 4,
    leastBiasVariance: 1e-4,
    /** A full window takes every row whose pull is above the usual one, and at least this share of the others. */
    leastKept: 0.1,
    pullRate: 0.001,
  },

  window: { mostRows: 20_480, mostValues: 1_500_000 },

  rounds: {
    mostTrees: 64,
    treesARound: 12,
    /** What a round leaves of the older trees' logits. It wears away what they overfitted. */
    usualKept: 0.88,
    /** It leaves more where recent rows called for larger logits, and less where they called for smaller ones. */
    keptPerShortfall: 0.8,
    leastKept: 0.7,
    mostKept: 1,
    priorCurvature: 100,
    slopeMemory: 0.6,
    /** After n rows, the next round is `spacing` √n rows away, held between two shares of n, up to a limit. */
    firstRows: 100,
    spacing: 18,
    leastWaitShare: 0.2,
    mostWaitShare: 0.28,
    longestWait: 100_000,
    /** After a new class, a new column or an alarm, rounds come as they did at this row. After the loss of a column, at that. */
    unsettledRows: 20_000,
    regrowingRows: 1000,
    /** The rows from which a column's cuts are taken, and the columns that one tree may test. */
    cutRows: 1024,
    columns: 48,
    /** The least gain of a split, and the ridge that holds a node near its parent. Both rise with the labels' doubt. */
    leastGain: 0.2,
    gainPerDoubt: 10,
    nodeRidge: 1.2,
    ridgePerDoubt: 60,
  },

  growth: {
    leaves: 128,
    /** Tests are chosen on about this many rows at most. Where there is room, a row with this pull is always among them. */
    sampleRows: 6144,
    surePull: 0.05,
    splitRidge: 0.1,
    jitter: 0.6,
    step: 0.2,
    leafVariance: 0.004,
  },

  rests: {
    reviewEvery: 1024,
    /** A head sleeps after a trial of so many rows, if in so many reviews in a row it was idle. */
    trialRows: 5000,
    /** Ids and words tell only as they recur, so on a stream with strings the trial is longer. */
    stringTrialRows: 64_000,
    idleReviews: 3,
    /** It is idle if it lowers the log loss by less than this share of the rate of mistakes, given so many deviations more. */
    leastGain: 0.025,
    deviations: 1,
    /** Labels any noisier hide every head's gain. */
    mostNoise: 0.6,
    /** About how many labels the blend's weights rest on. */
    labelsRemembered: 4000,
    /** It wakes when the examples have grown by this multiple, or by this many. */
    growth: 31,
    longestSleep: 2_000_000,
  },

  /** Zero takes a lane's vote away, to measure what it is worth. */
  votes: {
    steady: 1,
    supple: 1,
    robust: 1,
    correction: 1,
    instant: 1,
    lastLabel: 1,
    labelAverage: 1,
    tokens: 1,
    tail: 1,
    cells: 1,
    text: 1,
    textCounts: 1,
    crosses: 1,
    crossesCounts: 1,
    trees: 1,
  },

  /** What the blend believes of a lane's weight before any label. */
  priors: {
    slowMean: 0.2,
    /** Until the labels show otherwise, they are taken to be noisy. */
    robustMean: 0.8,
    fastMean: 0.1,
    sparseMean: 0.5,
    plainMean: 1.5,
    deviation: 0.5,
    /** A weight may go a little below zero, to take a neighbour's error away. */
    low: -0.4,
    fastLow: -1,
    plainLow: 0.01,
    high: 50,
  },

  /** The same for the log-odds of the share of labels that are drawn at random, and for the calibrator's temperature. */
  noisePrior: { mean: 1, deviation: 1.4, low: -10, high: 2.2 },
  temperaturePrior: { mean: 1, deviation: 0.5, low: 0.1, high: 20 },

  blend: {
    /** The share of its prior doubt that the filter regains with each label. */
    forgetting: 2e-5,
    /** And this much over the number of labels, since young heads change fast. */
    youngForgetting: 0.1,
    calibratorForgetting: 3e-4,
    /** For the scores' sizes and the classes' shares. */
    recentRate: 0.0025,
    sizeFloor: 0.05,
    /** Bounds the step of a rare class's bias. */
    shareFloor: 0.05,
    /** After an alarm, the noise starts from at least this, and the blend counts as having seen at most so many labels. */
    alarmNoise: 0.5,
    alarmLabels: 1000,
    adoptedLabels: 1000,
    /** Past so many labels, a new lane starts with no weight. */
    youngLabels: 1000,
  },

  labels: {
    /** Keeps one label that the rates call impossible from overwhelming the blend. */
    leastLikelihood: 0.001,
    /** A class with this many examples has its labels' suspicion halved. */
    fewExamples: 20,
    /** Under flip rates, the heads learn posterior targets once the blend has seen so many labels. */
    softAfterLabels: 500,
    /** Past this many labels, the blend learns from one in `settledStride`. */
    settledLabels: 8000,
    settledStride: 4,
    /** The most that one example weighs for the blend. */
    heaviestWeight: 10,
    biasRate: 0.002,
    /** `balance` treats no class as rarer than this. */
    mostRarity: 1e4,
    accuracyRate: 0.001,
    /** What the recent accuracy still counts for when the noise has jumped. */
    scoredAfterJump: 20,
    /** For the usual length of the inputs. */
    lengthRate: 0.00025,
    /** The heads on the log loss never allow for more doubt than this. */
    mostDoubt: 0.9,
    /** A stated flip rate is held to so many deviations above the anchors' rate, and an estimate is so many below it. */
    statedDeviations: 1.5,
    estimateDeviations: 1.5,
    /** Once there are audits, a trusted label weighs this much for the heads that learn from all labels. */
    trustedWeight: 2,
    /** Where events come in runs, the drift detector sees one row in so many. */
    runStride: 4,
  },

  noise: {
    /** Anchors are this share of a class's members, and at most this share of its predictions. */
    anchorShare: 0.2,
    mostAnchorShare: 0.5,
    /** How fast the sureness that an anchor needs follows the stream. */
    cutoffRate: 0.03,
    /** Before a class has this many anchors, its rates lean on the even noise that the blend has fitted. */
    priorAnchors: 10,
    /** In anchors: the estimate's window over all classes, and the least for one. */
    window: 1000,
    leastWindow: 100,
    /** The watch for a jump of √jump standard errors: its window, the noise that it expects at first, and what it keeps. */
    jump: 20,
    quickWindow: 60,
    expectedNoise: 0.1,
    varianceFloor: 0.03,
    anchorsAfterJump: 5,
    /** The fitted noise is confirmed less `caution` times the squared variance of its log-odds.
     * Half is believed of a share of `trace`, and half beside `fewAnchors` right anchors of other classes than the main one. */
    caution: 70,
    trace: 0.1,
    confirmRate: 0.02,
    /** Confirmed noise counts in the probabilities as the answers' agreement with the labels rises between these standard errors. */
    skillFrom: 2.5,
    skillTo: 4,
    skillRate: 3e-5,
    /** And as the purity of the smaller classes' anchors rises between these, with so many more that are right by chance. */
    pureFrom: 0.35,
    pureTo: 0.6,
    purityAnchors: 1,
    /** Less noise than this needs less purity. */
    heavyNoise: 0.65,
    fewAnchors: 0.3,
    /** Labels that are nearly all random cannot be told from inputs that say nothing. */
    mostConfirmed: 0.8,
    /** Accuracy is corrected only for at least so much even noise, which must make up this share of the anchors' rate. This share of it is taken out. */
    leastCorrected: 0.05,
    evenShare: 0.6,
    provenShare: 0.97,
  },

  calibrator: {
    /** Fewer trusted labels than this say less than the blend already knows. */
    leastLabels: 30,
    /** The bias steps by gain / (labels + priorLabels), with labels held to `mostLabels`. */
    biasGain: 1.5,
    priorLabels: 80,
    mostLabels: 1000,
    /** Trusted rows are no fair sample when they differ from the stream by this many standard errors. */
    unfairAbove: 4,
    /** Or when the evidence that they are all of one class is above this. */
    oneClassEvidence: 8,
    /** Beside audits, other trusted rows count if the answer was less sure than this, unless more than this share of the latest were mistakes. */
    unsureBelow: 0.8,
    mostMisses: 0.8,
    missRate: 0.15,
    selectionRate: 0.005,
    varianceFloor: 0.002,
  },

  /** The prior weights of the heads that learn from checked labels alone, as multiples of the blend's. */
  checked: { mean: 0.3, deviation: 1, youngForgetting: 0.1 },

  audits: {
    /** Fewer audits say too little, and the figures cover about so many. */
    least: 30,
    memory: 2000,
    /** Each class's rates start from so many audits, with this share of labels drawn at random. */
    priorAudits: 2,
    priorNoise: 0.1,
    /** The accuracy covers about this share of the audits, since a young model's changes fast. */
    accuracyShare: 0.25,
  },

  batches: {
    warmUp: 200,
    /** A batch is taken to be this far on the way from the usual labels to all of one class, or to all mistakes. */
    runPurity: 0.9,
    mistakePurity: 0.8,
    /** Natural logs of odds. By chance, evidence that starts from zero reaches x about once in eˣ times. */
    doubtfulEvidence: 4,
    batchEvidence: 12,
    mostEvidence: 17,
    changedEvidence: 8,
    /** Mistakes that all have one label may be a job that writes one value, so a change of concept needs several. */
    fewestSwitches: 4,
    /** In labels, for the classes' long-run shares. */
    classMemory: 100_000,
    usualRate: 0.002,
    /** More trusted labels in a row than this are corrections, in a stream where most are not trusted. */
    trustedRun: 4,
    /** Runs are the way of a stream once a class has had so many. One of them is forgotten in so many labels. */
    manyRuns: 2.5,
    runSpacing: 600,
    /** The drift detector sits out so many labels after a run of picked mistakes. */
    pickedSpell: 300,
  },

  likeness: {
    spreadRate: 0.003,
    gapRate: 0.05,
    /** A batch is a run of events if the squared distance between neighbours is under this share of that between any two rows. */
    alikeBelow: 0.25,
  },

  mixing: {
    /** The sample of past rows: at most so many rows and numbers in all, at least so many rows of a class, renewed at least so often. */
    keptRows: 2048,
    keptValues: 400_000,
    fewestKept: 4,
    leastKeepChance: 1 / 256,
    /** The same for the rows that wait. */
    waitingRows: 4096,
    waitingValues: 800_000,
    /** Of a sorted batch, this share is taught at once, if that takes no more than so many rows for each label. */
    taughtShare: 0.5,
    rowsALabel: 4,
    /** A run of events is so alike that the heads would fit it at the others' cost, so it comes with this multiple of those. */
    runPartners: 3,
    /** A correction is taught with so many past rows. */
    correctionPartners: 2,
    /** A class's first so many rows never wait. */
    firstRows: 50,
    /** A class with waiting rows is taught this much more than its share, so that none waits for good. */
    hurry: 0.1,
  },

  concepts: {
    mostParked: 2,
    /** Parked heads are tried for so many labels after an alarm or a drift, on whether they win this share of disputes. */
    trialRows: 2000,
    winShare: 0.65,
    /** At a drift, parked heads with this share of the confirming lead are recalled. */
    headStart: 0.5,
    /** Mistakes that go on for so long are a drift, even if the young head cannot show it, as on text. */
    longestChange: 300,
  },

  sources: {
    /** Running sums over a source's labels, over those of one class, and over all sources' labels of one class. */
    sourceRate: 0.001,
    labelRate: 0.002,
    usualRate: 0.01,
    /** A source's worth is 1 for the usual one and 0 for chance. This is its deviation before any label. */
    priorDeviation: 0.4,
    /** Trust rises from none to full as the worth, given so many deviations more, goes from the one to the other. */
    deviations: 1.25,
    trustFrom: 0.7,
    trustTo: 1,
    /** So that a source whose labels the model has yet to learn can prove itself. */
    leastTrust: 0.05,
    /** A row is evidence only if the model is at least this share as decided as it usually is. */
    leastLift: 0.8,
    /** A source's first labels are not judged: this share of the examples so far, up to a limit. */
    graceShare: 0.04,
    longestGrace: 100,
    /** A source is named as bad when its worth is below this by two deviations. */
    badBelow: 0.8,
    /** It falls as the share of a label's rows that belong to one other class, less so many deviations, goes between these. */
    confusionDeviations: 2.5,
    confusedFrom: 0.02,
    confusedTo: 0.2,
    /** All are judged afresh when those still believed on a label gave under this share of so many recent labels. */
    leastBelieved: 1 / 3,
    volumeMemory: 5000,
    /** A source with less than that share, which has given so many labels in a row, cannot cause a drift alone. */
    loneRun: 32,
    /** A source's noise rate leans on its audits once it has about so many. */
    priorAudits: 10,
  },

  admission: {
    /** A class with fewer examples is thin. A new label must come once more for each so many thin classes. */
    thinExamples: 5,
    youngRoom: 100,
    trainedRoom: 4,
    youngExamples: 1000,
    /** After that, it must come twice if the classes seen once outnumber the other thin ones by this factor. */
    singlesPerThin: 3,
    /** It is a flood when so many new labels were turned away, less so many for each that came again. That fades over `memory` examples. */
    floodLabels: 20,
    recurrenceWorth: 20,
    memory: 50_000,
    remembered: 4096,
  },

  drift: {
    /** The test is whether the young head wins this share of its disputes, or only half. */
    winShare: 0.6,
    /** By chance, a lead that starts from zero gets this far about once in e¹⁰ times. */
    confirmingLead: 10,
    warmUp: 200,
    mistakeRate: 0.001,
    /** Mistakes may run this far above their usual rate; beyond it, they add up to an alarm at so many variances. */
    slack: 0.1,
    alarm: 60,
    varianceFloor: 0.08,
    /** Rows for which a renewed young head is not disturbed by alarms. */
    grace: 600,
    /** In a model's first so many rows, the young head may win just by its longer steps, so a drift needs an alarm. */
    youth: 8000,
  },
};

export type Tuning = typeof TUNING;

/** The tuning with some constants changed, each named as in `'drift.alarm'`. */
export function tuningWith(changes: Readonly<Record<string, number>>): Tuning {
  const tuning: Record<string, Record<string, number>> = structuredClone(TUNING);
  for (const [path, value] of Object.entries(changes)) {
    const [group, name] = path.split('.');
    if (typeof tuning[group]?.[name] !== 'number') throw new TypeError(`"${path}" is not a tuning constant`);
    tuning[group][name] = value;
  }
  return tuning as Tuning;
}
