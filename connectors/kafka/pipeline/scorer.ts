import { InputError, type Predictor } from '../../../src/index.ts';
import { sizeAlone } from '../client/produce.ts';
import { readTail } from '../client/read-tail.ts';
import type { Reader } from '../client/reader.ts';
import type { KafkaRecord, OutgoingRecord } from '../client/types.ts';
import { joinTaskOf } from '../join/partitions.ts';
import { ParcelPacker, withProbabilities } from '../stored/parcels.ts';
import { checkSameTopic, decodeStored, encodeStored } from '../stored/records.ts';
import { pause } from '../waiting.ts';
import { causeOf, deadLetter } from './dead-letters.ts';
import type { DecodedEvent } from './decoder.ts';
import { LeadLimit } from './lead-limit.ts';
import { observe } from './meter.ts';
import type { Output } from './options.ts';
import type { Task } from './task.ts';

/** More probabilities than this would swell every event in the join, so the learner scores its own instead. */
const MOST_CLASSES_PASSED_ON = 16;

const MOST_EVENTS_A_COMMIT = 5000;
const MODEL_WAIT_MS = 100;

interface ScoredBatch {
  predictions: OutgoingRecord[];
  timestamps: number[];
  /** Events with a label, for the learner, and events that may get one or another later, for each join task. */
  examples: ParcelPacker;
  pending: ParcelPacker[];
  lastTime: number;
}

/** Predicts the events of one partition. Its only state is its offset, so it moves between workers in moments. */
export async function runScorer(task: Task): Promise<void> {
  const { settings, served, throttling } = task.worker;
  const { partition, signal } = task.claim;
  const reader = await task.resume(task.claim, await savedOffset(task));
  task.report(reader);
  const limit = settings.predictOnly ? null : new LeadLimit(reader.position, settings.maxLead, performance.now());
  task.restored({ offset: reader.position });
  // Tells the join and the learner where this partition stands, even if nothing comes.
  await commit(task, reader, emptyBatch(task));

  for (let committed = reader.position; !signal.aborted; ) {
    await reader.fill();
    const started = performance.now();
    const allowed = limit?.allowed(committed, served.seen[partition], started) ?? MOST_EVENTS_A_COMMIT;
    if (served.predictor === undefined || allowed < 1) {
      await served.changed(MODEL_WAIT_MS);
      continue;
    }
    const records = reader.take(Math.min(allowed, throttling.limit(MOST_EVENTS_A_COMMIT)));
    const isIdle = reader.position === committed;
    if (!isIdle) await commit(task, reader, await predictAll(task, served.predictor, records));
    task.status.progressed();
    if (isIdle) continue;
    committed = reader.position;
    if (committed >= reader.end) await pause(started + settings.commitInterval - performance.now(), signal);
  }
}

async function savedOffset(task: Task): Promise<number | undefined> {
  const { connection, claim, worker } = task;
  const place = { topic: worker.settings.own.offsets, partition: claim.partition };
  const { found } = await readTail(connection, place, 'end', (records) => records.at(-1));
  const saved = found && decodeStored('scorerCheckpoint', found.value, found);
  if (saved) checkSameTopic(saved.topic, claim.topic);
  await task.checkTopics([claim.topic], saved?.topicIds);
  return saved?.next;
}

async function predictAll(task: Task, model: Predictor, records: KafkaRecord[]): Promise<ScoredBatch> {
  const { decoder, outputs, settings } = task.worker;
  const batch = emptyBatch(task);
  batch.lastTime = Math.max(0, records.at(-1)?.timestamp ?? 0);
  for (const record of records) {
    if (task.shouldYield) await task.yield();
    try {
      const decoded = decoder.event(record);
      const event = decoded instanceof Promise ? await task.status.waitForHook(decoded) : decoded;
      const output = outputs.of(model, event);
      const probabilities = settings.predictOnly ? undefined : probabilitiesToPassOn(output);
      const encoded = outputs.encode(output, record, probabilities);
      const value = encoded instanceof Promise ? await task.status.waitForHook(encoded) : encoded;
      addPrediction(task, batch, record, output, value);
      if (!settings.predictOnly) passOn(task, batch, record, event, output, probabilities);
    } catch (error) {
      task.deadLetters.push(deadLetter('score', causeOf(error), record));
    }
  }
  return batch;
}

function probabilitiesToPassOn({ prediction: { probabilities } }: Output): string | undefined {
  return Object.keys(probabilities).length <= MOST_CLASSES_PASSED_ON ? JSON.stringify(probabilities) : undefined;
}

function addPrediction(
  { worker: { limits, settings }, counts }: Task,
  batch: ScoredBatch,
  { key, timestamp }: KafkaRecord,
  { prediction: { label, confidence } }: Output,
  value: Buffer | string,
): void {
  const outgoing = { key, value };
  if (sizeAlone(outgoing) > (limits.maxBytes.get(settings.predictions) as number)) {
    throw new InputError(`The prediction and its key are too large for the topic "${settings.predictions}"`);
  }
  if (key === null && limits.predictionsNeedKeys) {
    throw new InputError(`The event has no key, which the compacted topic "${settings.predictions}" needs`);
  }
  batch.predictions.push(outgoing);
  if (timestamp >= 0) batch.timestamps.push(timestamp);
  counts.events++;
  if (label === null) {
    counts.abstentions++;
    return;
  }
  counts.predicted[String(label)] = (counts.predicted[String(label)] ?? 0) + 1;
  observe(counts.confidence, confidence);
}

/** A label that cannot be used is a dead letter, but its event keeps the prediction. */
function passOn(
  task: Task,
  batch: ScoredBatch,
  { partition, offset, timestamp: time }: KafkaRecord,
  event: DecodedEvent,
  { prediction }: Output,
  probabilities: string | undefined,
): void {
  const { decoder, settings, served } = task.worker;
  const given = decoder.inlineLabel(event);
  const mayGetLabel = settings.labels !== undefined && event.id !== null;
  if (given === null && !mayGetLabel) return;
  const bare = decoder.textOf(event, served.ignored);
  const text = probabilities === undefined ? bare : withProbabilities(bare, probabilities);
  const item = { partition, offset, time, id: event.id, predicted: prediction.label, given, event: text };
  if (mayGetLabel) batch.pending[joinTaskOf(event.id as string, batch.pending.length)].add(item);
  // Where silence is a label, one that is known sooner must not be learned sooner.
  if (given !== null && !(mayGetLabel && settings.join.defaultLabel !== undefined)) batch.examples.add(item);
}

async function commit(task: Task, { position: next }: Reader, batch: ScoredBatch): Promise<void> {
  const { settings, limits } = task.worker;
  const { own, labels, predictOnly } = settings;
  const { topic, partition } = task.claim;
  // Progress takes the longer way to the learner, so that it never overtakes an example.
  const progress = predictOnly ? {} : { [partition]: next };
  const examples = batch.examples.pack({ topic, joined: false, progress: labels === undefined ? progress : {} });
  const scorer = { partition, lastTime: batch.lastTime };
  const header = { topic, joined: settings.join.defaultLabel !== undefined, progress, scorer };
  const checkpoint = {
    key: 'offset',
    value: encodeStored('scorerCheckpoint', { topic, next, topicIds: task.topicIds }),
  };
  const writes = [
    { topic: settings.predictions, partition: partition % limits.predictionPartitions, records: batch.predictions },
    { topic: own.examples, partition: 0, records: examples },
    ...batch.pending.map((each, to) => ({ topic: own.eventsById, partition: to, records: each.pack(header) })),
    { topic: own.offsets, partition, records: [checkpoint] },
  ];
  await task.commit(writes, () => {
    const now = Date.now();
    task.counts.labels += batch.examples.count;
    for (const timestamp of batch.timestamps) observe(task.counts.latency, Math.max(0, now - timestamp) / 1000);
  });
}

function emptyBatch({ worker }: Task): ScoredBatch {
  const pending = Array.from({ length: worker.limits.joinTasks }, () => new ParcelPacker());
  return { predictions: [], timestamps: [], examples: new ParcelPacker(), pending, lastTime: 0 };
}
