#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';

const SUMMARIES: Record<string, string> = {
  learn: 'learn from a file or pipe, scoring each row before learning it',
  predict: 'label rows with a saved model',
  inspect: 'describe a saved model',
  change: "change a saved model's decisions, ignored inputs or classes",
  fit: 'fit a batch model, with cross-validation',
  kafka: 'run the exactly-once pipeline on Kafka topics',
  demo: 'watch a model meet label noise and drift on a built-in stream',
};

const { version, description } = createRequire(import.meta.url)('hrvfl/package.json');
const program = new Command('hrvfl').description(description).version(version);
const words = process.argv.slice(2);
const wanted = words[0] === 'help' ? words[1] : words[0];

for (const [name, summary] of Object.entries(SUMMARIES)) {
  const command = program.command(name).summary(summary);
  // Only the wanted command is loaded, so that `learn` never pays for Kafka or the batch models.
  if (name !== wanted) continue;
  const { define }: { define: (command: Command) => void } = await import(`./commands/${name}.js`);
  define(command);
}

try {
  await program.parseAsync();
} catch (error) {
  console.error(`hrvfl: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
}
