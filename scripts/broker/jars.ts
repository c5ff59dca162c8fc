import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const KAFKA_VERSION: string = process.env.KAFKA_VERSION ?? '4.4.0';

const CACHE = fileURLToPath(new URL('../../.cache/kafka', import.meta.url));

/** Whether this machine has what it takes to fetch and run Kafka. */
export function hasJavaAndMaven(): boolean {
  const runs = (command: string): boolean => spawnSync(command, ['-version']).status === 0;
  return runs('java') && (existsSync(join(CACHE, KAFKA_VERSION)) || runs('mvn'));
}

/** The class path of the broker and of Kafka's command-line tools. Maven fills it on first use. */
export async function kafkaClassPath(version: string = KAFKA_VERSION): Promise<string> {
  const folder = join(CACHE, version);
  if (!existsSync(folder)) await download(version, folder);
  return join(folder, '*');
}

async function download(version: string, folder: string): Promise<void> {
  await mkdir(CACHE, { recursive: true });
  const scratch = await mkdtemp(`${folder}-`);
  try {
    await writeFile(join(scratch, 'pom.xml'), pom(version));
    const goal = [
      'dependency:copy-dependencies',
      '-DoutputDirectory=jars',
      '-DexcludeArtifactIds=log4j-slf4j-impl,slf4j-reload4j',
    ];
    await promisify(execFile)('mvn', ['-B', '-q', ...goal], { cwd: scratch }).catch((error) => {
      throw new Error(`Maven could not fetch Kafka ${version}:\n${error.stdout || error.message}`);
    });
    // Another test file may have got there first.
    await rename(join(scratch, 'jars'), folder).catch((error) => {
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(scratch, { recursive: true });
  }
}

function pom(version: string): string {
  const dependencies = [
    ['org.apache.kafka', 'kafka_2.13', version],
    ['org.apache.kafka', 'kafka-tools', version],
    // Kafka brings no logging back end; this one needs no configuration file.
    ['org.slf4j', 'slf4j-simple', '1.7.36'],
  ].map(
    ([group, artifact, release]) =>
      `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${release}</version></dependency>`,
  );
  return `<project><modelVersion>4.0.0</modelVersion><groupId>hrvfl</groupId><artifactId>broker</artifactId>
<version>1</version><dependencies>${dependencies.join('')}</dependencies></project>`;
}
