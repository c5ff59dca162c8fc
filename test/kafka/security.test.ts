import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { freePorts, startCluster } from '../../scripts/broker/cluster.ts';
import { describeKafka } from './support/broker.ts';
import { newApp, readJson, sendJson, until } from './support/kafka.ts';
import { startWorker } from './support/worker.ts';

const PASSWORD = 'correct-horse';

describeKafka('hrvfl kafka over TLS with SASL', () => {
  let folder, cluster, address, authority;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'hrvfl-test-'));
    const keystore = join(folder, 'broker.p12');
    const keytool = (...flags) =>
      execFileSync('keytool', [...flags, '-keystore', keystore, '-storepass', 'changeit'], { stdio: 'pipe' });
    keytool('-genkeypair', '-keyalg', 'EC', '-dname', 'CN=broker', '-ext', 'SAN=ip:127.0.0.1');
    writeFileSync((authority = join(folder, 'broker.pem')), keytool('-exportcert', '-rfc'));
    address = `127.0.0.1:${(await freePorts(1))[0]}`;
    cluster = await startCluster({
      configure: (defaults) => ({
        listeners: `${defaults.listeners},SASL_SSL://${address}`,
        'advertised.listeners': `${defaults['advertised.listeners']},SASL_SSL://${address}`,
        'ssl.keystore.location': keystore,
        'ssl.keystore.password': 'changeit',
        'sasl.enabled.mechanisms': 'PLAIN',
        'listener.name.sasl_ssl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required user_ada="${PASSWORD}";`,
      }),
    });
  }, 300_000);

  afterAll(async () => {
    await cluster?.stop();
    rmSync(folder, { recursive: true });
  });

  async function connect(tls, password) {
    const app = await newApp(cluster.brokers);
    const flags = [...tls, '--sasl-mechanism', 'PLAIN', '--sasl-username', 'ada'];
    const worker = startWorker({ ...app, brokers: [address] }, flags, { HRVFL_SASL_PASSWORD: password });
    onTestFinished(() => worker.end('SIGKILL'));
    return { app, worker };
  }

  it('works, and logs no secret', async () => {
    const { app, worker } = await connect(['--tls-ca', authority], PASSWORD);
    await sendJson(cluster.brokers, app.events, [{ id: 1, features: { x: 1 }, label: 'a' }]);
    await worker.logged('Started');
    await until('a prediction', async () => (await readJson(cluster.brokers, app.predictions)).length === 1);
    expect(await worker.end()).toBe(0);
    expect(worker.output).not.toContain(PASSWORD);
  });

  it('says that a password is wrong, without repeating it', async () => {
    const { worker } = await connect(['--tls-ca', authority], 'wrong-horse');
    expect(await worker.exited).toBe(1);
    expect(worker.output).toMatch(/authentication failed/i);
    expect(worker.output).not.toContain('wrong-horse');
  });

  it('does not trust a certificate that it was not given', async () => {
    const { worker } = await connect(['--tls'], PASSWORD);
    expect(await worker.exited).toBe(1);
    expect(worker.output).toMatch(/self.signed certificate/);
  });
});
