import { Command } from 'commander';
import { expect, it } from 'vitest';
import { addKafkaFlags } from '../../src/cli/kafka/flags.ts';
import { pipelineOptions } from '../../src/cli/kafka/options.ts';
import { gatherSettings } from '../../src/cli/kafka/settings.ts';
import { payments, toCsv, workspace } from '../cli/run.ts';

const APP = '--brokers a:1,b:2 --app a --events e --predictions p';

async function kafkaOptions(flags: string, env = {}) {
  const command = addKafkaFlags(new Command()).parse(`${APP} ${flags}`.trim().split(' '), { from: 'user' });
  return pipelineOptions(await gatherSettings(command, env));
}

it('turns flags into nested options, and sets no others', async () => {
  expect(await kafkaOptions('--label-ttl 2h --id-field order.id --flat --skip-lost --hidden 8')).toEqual({
    brokers: ['a:1', 'b:2'],
    app: 'a',
    events: 'e',
    predictions: 'p',
    schemaRegistry: {},
    join: { ttl: 7_200_000 },
    fields: { id: 'order.id', flat: true },
    skipLost: true,
    modelOptions: { hidden: 8 },
  });
});

it('reads a --no-… flag from the environment under its own name', async () => {
  expect((await kafkaOptions('', { HRVFL_NO_GROW: 'true' })).modelOptions).toEqual({ grow: false });
  expect((await kafkaOptions('', { HRVFL_NO_GROW: 'false' })).modelOptions).toEqual({ grow: true });
});

it('keeps --no-grow in the model, which then resumes without the flag', () => {
  const { succeed, model } = workspace({ 'rows.csv': toCsv(payments(50)) });
  succeed('learn rows.csv -m m --no-grow');
  succeed('learn rows.csv -m m');
  expect([model('m').options.grow, model('m').version]).toEqual([false, 100]);
});

it.each([
  ['learn', /--loss <name> the loss: hawkeye, squared, huber \(default: hawkeye\)/],
  ['fit', /--iterations <n> the most steps to take \(default: 200\)/],
  ['kafka', /--label-ttl <time> [^(]*\(default: 7d\)/],
])('`help %s` shows choices and defaults', (command, line) => {
  expect(workspace().succeed(`help ${command}`).replace(/\s+/g, ' ')).toMatch(line);
});
