// The broker's side of one consumer group, under the names of kafkajs's requests.
import { refusal } from './log.ts';

export class Coordinator {
  #time;
  #members = new Map();
  #offsets = new Map();
  #generation = 0;
  #ids = 0;
  /** While a rebalance is under way, the members that have joined again. */
  #joining = null;
  #assignment = null;

  constructor(time) {
    this.#time = time;
  }

  joinGroup({ memberId, sessionTimeout, groupProtocols: [{ metadata }] }) {
    if (memberId) this.#member(memberId);
    const id = memberId || `member-${this.#ids++}`;
    const member = this.#members.get(id) ?? { id, sessionTimeout };
    this.#members.set(id, Object.assign(member, { metadata }));
    member.cancelExpiry?.();
    this.#rebalance(sessionTimeout);
    return new Promise((resolve) => {
      this.#joining.answers.set(id, resolve);
      this.#completeIfAllIn();
    });
  }

  async syncGroup({ memberId, generationId, groupAssignment }) {
    this.#check({ memberId, groupGenerationId: generationId });
    const assignment = this.#assignment;
    if (groupAssignment.length > 0) assignment.give(groupAssignment);
    const shares = await assignment.shares;
    if (!shares) throw refusal('REBALANCE_IN_PROGRESS');
    return shares.find((share) => share.memberId === memberId);
  }

  heartbeat(identity) {
    this.#keepAlive(this.#check(identity));
  }

  leaveGroup({ memberId }) {
    this.#remove(this.#member(memberId));
  }

  offsetCommit({ memberId, groupGenerationId, topics }) {
    this.#member(memberId);
    if (groupGenerationId !== this.#generation) throw refusal('ILLEGAL_GENERATION');
    for (const { topic, partitions } of topics) {
      for (const each of partitions) this.#offsets.set(`${topic} ${each.partition}`, each);
    }
  }

  offsetFetch({ topics: [{ topic, partitions }] }) {
    return {
      responses: [{ partitions: [this.#offsets.get(`${topic} ${partitions[0].partition}`) ?? { offset: -1 }] }],
    };
  }

  #member(id) {
    if (!this.#members.has(id)) throw refusal('UNKNOWN_MEMBER_ID');
    return this.#members.get(id);
  }

  #check({ memberId, groupGenerationId }) {
    const member = this.#member(memberId);
    if (this.#joining) throw refusal('REBALANCE_IN_PROGRESS');
    if (groupGenerationId !== this.#generation) throw refusal('ILLEGAL_GENERATION');
    return member;
  }

  #keepAlive(member) {
    member.cancelExpiry?.();
    member.cancelExpiry = this.#time.after(member.sessionTimeout, () => this.#remove(member));
  }

  #remove({ id, sessionTimeout, cancelExpiry }) {
    cancelExpiry?.();
    this.#members.delete(id);
    this.#rebalance(sessionTimeout);
    this.#completeIfAllIn();
  }

  #rebalance(timeout) {
    this.#assignment?.give(null);
    this.#joining ??= { answers: new Map(), cancel: this.#time.after(timeout, () => this.#complete()) };
  }

  #completeIfAllIn() {
    if ([...this.#members.keys()].every((id) => this.#joining.answers.has(id))) this.#complete();
  }

  #complete() {
    const { answers, cancel } = this.#joining;
    cancel();
    for (const member of this.#members.values()) {
      this.#keepAlive(member);
      if (answers.has(member.id)) continue;
      member.cancelExpiry();
      this.#members.delete(member.id);
    }
    const assignment = (this.#assignment = {});
    assignment.shares = new Promise((resolve) => (assignment.give = resolve));
    const members = [...this.#members.values()].map(({ id, metadata }) => ({ memberId: id, memberMetadata: metadata }));
    const common = { leaderId: members[0]?.memberId, generationId: ++this.#generation, members };
    for (const [memberId, answer] of answers) answer({ memberId, ...common });
    this.#joining = null;
  }
}
