import { type BankStruct, Role } from '../../kernels/binary.ts';
import { stepwise } from '../../kernels/steps.ts';
import { chain } from '../../kernels/struct.ts';
import { check, checkNames, parse, within } from '../../snapshot/checks.ts';
import type { Lane } from '../softmax-filter.ts';
import type { Head, HeadContext } from './head.ts';
import { createHeads, type Mode } from './table.ts';

type ByName = Record<string, unknown>;

function isActive(head: Head): boolean {
  return head.inUse && !head.struct.asleep;
}

/** All of a model's heads. Those that are in use and awake are active, and have lanes in the blend. */
export class HeadSet {
  readonly all: readonly Head[];
  /** The first bank, which is always active and starts the kernels' list. */
  readonly base: BankStruct;
  active: readonly Head[] = [];
  #linked: readonly Head[] = [];
  readonly #tokenReaders: readonly Head[];

  constructor(context: HeadContext, mode: Mode = context.options.heads) {
    const heads = createHeads(context, mode);
    this.all = heads;
    this.#tokenReaders = this.all.filter((head) => 'admitTokens' in head);
    this.base = heads[0].struct;
  }

  /** The heads with short memories, if they are awake. */
  get fast(): Head | undefined {
    return this.active.find(({ struct }) => struct.role === Role.Fast);
  }

  /** Whether a head has come into use, woken or done the reverse since `arrange`. */
  get hasChanged(): boolean {
    const differs = (head: Head): boolean =>
      head.inUse !== this.#linked.includes(head) || isActive(head) !== this.active.includes(head);
    return this.all.some(differs);
  }

  /** Links the heads in use for the kernels, and numbers the active ones' lanes without gaps. Returns those lanes. */
  arrange(): Lane[] {
    const lanes: Lane[] = [];
    this.#linked = this.all.filter(({ inUse }) => inUse);
    this.active = this.all.filter(isActive);
    chain(this.#linked.map(({ struct }) => struct));
    for (const head of this.active) {
      head.struct.lane = lanes.length;
      lanes.push(...head.lanes);
    }
    return lanes;
  }

  /** Says whether a head has come into use by them. */
  admitTokens(slots: readonly number[]): boolean {
    let hasJoined = false;
    for (const head of this.#tokenReaders) {
      const { inUse } = head;
      head.admitTokens?.(slots);
      hasJoined ||= head.inUse !== inUse;
    }
    return hasJoined;
  }

  handleEvents(): void {
    for (const head of this.#linked) {
      if (!head.struct.hasEvent) continue;
      head.struct.hasEvent = false;
      head.handleEvent?.();
    }
  }

  saveModel(): ByName {
    return Object.fromEntries(this.all.map((head) => [head.name, head.saveModel()]));
  }

  saveTrainer(): ByName {
    return Object.fromEntries(this.all.map((head) => [head.name, head.saveTrainer()]));
  }

  /** Returns the heads that the snapshot has as null, which stay empty. */
  load(models: ByName, trainers: ByName | undefined): Head[] {
    const names = this.all.map(({ name }) => name);
    for (const layer of trainers ? [models, trainers] : [models]) checkNames(Object.keys(layer), names);
    for (const head of this.all) {
      const load = (): void => {
        const [model, trainer] = [models[head.name], trainers?.[head.name]];
        if (model === null) return check(trainer == null, 'it has a trainer but no model');
        head.loadModel(parse(head.schemas.model, model));
        if (trainers) head.loadTrainer(parse(head.schemas.trainer, trainer));
      };
      stepwise(() => within(`the head "${head.name}"`, load));
    }
    return this.all.filter(({ name }) => models[name] === null);
  }
}
