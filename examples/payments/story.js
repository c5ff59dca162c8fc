// A fraud model's life in a minute: payments, chargebacks, a review queue, a checkout service that follows the model, a bad
// batch of labels and its rollback. `npm run story` starts a throw-away Kafka for it, which needs Java 17 and Maven.
// `npm run story HOST:PORT` uses an empty one of your own.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { fromKafka, toKafka } from 'hrvfl/kafka';
import { lastValueFrom, map, pipe } from 'rxjs';
import { startCluster } from '../../scripts/broker/cluster.ts';
import { createTopics } from '../../scripts/broker/topics.ts';
import { newPayment, Shop } from './payments.js';

const HRVFL = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));
const CHECKOUT = fileURLToPath(new URL('checkout.js', import.meta.url));
const TEST_PAYMENTS = Array.from({ length: 300 }, newPayment);

const children = [];
process.on('exit', () => children.forEach((child) => child.kill('SIGKILL')));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

/** Resolves with the first thing that the program prints. */
async function start(program, words, stream) {
  const child = spawn(process.execPath, [program, ...words]);
  children.push(child);
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  child.on('close', (status) => {
    if (status) throw new Error(`${program} failed:\n${log}`);
  });
  return String(await once(child[stream], 'data')).trim();
}

const cluster = process.argv[2] === undefined ? await startCluster() : undefined;
const brokers = cluster?.brokers ?? process.argv[2].split(',');
await createTopics(brokers, { payments: 2, chargebacks: 1 });

function command(flags) {
  const line = `kafka --brokers ${brokers.join()} --app fraud ${flags}`;
  console.log(`\n$ hrvfl ${line}`);
  return line.split(' ');
}
const operate = async (flags) =>
  process.stdout.write((await promisify(execFile)(process.execPath, [HRVFL, ...command(flags)])).stdout);

console.log('\n1. The app scores every payment. One that has no chargeback after 3 seconds is learned as genuine.');
const topics = '--events payments --labels chargebacks --predictions decisions';
await start(HRVFL, command(`${topics} --default-label genuine --label-ttl 3s --budget 20 --out-of 1000`), 'stderr');
const stopping = new AbortController();
const shop = new Shop();
const trading = shop.run(brokers, stopping.signal);

console.log('\n2. A stand-in for the reviewers answers the review queue, and sends each record back as a label.');
let checked = 0;
const answer = map(({ key, value }) => {
  const row = JSON.parse(String(value));
  checked++;
  return { key, value: { ...row, label: shop.payments[row.id].truth } };
});
const source = { brokers, groupId: 'reviewers', topics: ['fraud.review'], signal: stopping.signal };
const reviewing = lastValueFrom(fromKafka(source, pipe(answer, toKafka({ brokers, topic: 'chargebacks' }))));

const url = await start(CHECKOUT, [brokers.join()], 'stdout');
console.log(`\n3. A checkout service follows the live model, at ${url}`);
const ask = async (features) => (await fetch(url, { method: 'POST', body: JSON.stringify(features) })).json();

async function testCheckout() {
  const declined = { fraud: [], genuine: [] };
  for (const { features, truth } of TEST_PAYMENTS) declined[truth].push((await ask(features)).label === 'fraud');
  const share = (answers) => `${Math.round((100 * answers.filter(Boolean).length) / answers.length)}%`;
  console.log(
    `Checkout declines ${share(declined.fraud)} of frauds and ${share(declined.genuine)} of genuine payments.`,
  );
}

/** Waits until the model has learned so many payments. */
async function learned(payments) {
  while ((await ask({})).modelVersion < payments + checked) await sleep(200);
}

await learned(3000);
console.log(await ask({ amount: 300, accountDays: 2, country: 'abroad', device: 'phone' }));
await testCheckout();
console.log(`The reviewers have checked ${checked} payments.`);

console.log('\n4. A broken job reports every payment by phone as a fraud.');
const lastGoodTime = new Date().toISOString();
shop.isImporterBroken = true;
await learned(shop.payments.length + 600);
await testCheckout();
shop.isImporterBroken = false;
await learned(shop.payments.length);

console.log("\n5. The job is stopped. Go back to before it, and relearn everybody else's labels.");
await operate(`--rollback ${lastGoodTime} --leave-out-source importer`);
await sleep(1000);
await testCheckout();
await operate('--history');

stopping.abort();
await Promise.all([trading, reviewing]);
await Promise.all(children.map((child) => child.kill() && once(child, 'exit')));
await cluster?.stop();
