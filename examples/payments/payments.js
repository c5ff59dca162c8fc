// Made-up payments. About one in ten is a fraud, most of them large, from new accounts or from abroad.
import { setTimeout as sleep } from 'node:timers/promises';
import { toKafka } from 'hrvfl/kafka';
import { from, lastValueFrom } from 'rxjs';

const TICK_MS = 100;
const PAYMENTS_A_TICK = 30;
/** Weeks in real life. */
const CHARGEBACK_DELAY_TICKS = 5;

let state = 1;
const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;

export function newPayment() {
  const features = {
    amount: Math.round(Math.exp(2 + 4 * random())),
    accountDays: Math.round(1000 * random() ** 2),
    country: random() < 0.8 ? 'home' : 'abroad',
    device: random() < 0.5 ? 'phone' : 'desktop',
  };
  const signs =
    Number(features.amount > 150) + Number(features.accountDays < 30) + Number(features.country === 'abroad');
  return { features, truth: random() < [0.002, 0.01, 0.85, 0.98][signs] ? 'fraud' : 'genuine' };
}

/** Sends payments until the signal aborts, and later a chargeback for most frauds. Nothing is said of the others. */
export class Shop {
  /** What really happened, by payment id. */
  payments = [];
  /** While this is set, a broken job reports every payment by phone as a fraud that it is sure of. */
  isImporterBroken = false;

  async run(brokers, signal) {
    const sinks = ['payments', 'chargebacks'].map((topic) => toKafka({ brokers, topic }));
    const send = (sink, values) =>
      lastValueFrom(from(values.map((value) => ({ key: String(value.id), value }))).pipe(sink), { defaultValue: null });
    for (let tick = 0; !signal.aborted; tick++) {
      const fresh = Array.from({ length: PAYMENTS_A_TICK }, (_, index) => ({
        id: tick * PAYMENTS_A_TICK + index,
        ...newPayment(),
      }));
      this.payments.push(...fresh);
      const due = (tick - CHARGEBACK_DELAY_TICKS) * PAYMENTS_A_TICK;
      const labels =
        due < 0 ? [] : this.payments.slice(due, due + PAYMENTS_A_TICK).flatMap((payment) => this.#labelsOf(payment));
      const events = fresh.map(({ id, features }) => ({ id, features }));
      await Promise.all([send(sinks[0], events), send(sinks[1], labels), sleep(TICK_MS)]);
    }
  }

  #labelsOf({ id, features, truth }) {
    if (this.isImporterBroken && features.device === 'phone')
      return { id, label: 'fraud', source: 'importer', trusted: true };
    return truth === 'fraud' && random() < 0.9 ? { id, label: 'fraud', source: 'bank' } : [];
  }
}
