import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { freePorts, startCluster } from '../../scripts/broker/cluster.ts';
import { describeKafka, kafkajsClient } from './support/broker.ts';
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
        'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
        'super.users': 'User:ANONYMOUS',
        'sasl.enabled.mechanisms': 'PLAIN',
        'listener.name.sasl_ssl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required user_ada="${PASSWORD}";`,
      }),
    });
  }, 300_000);

  afterAll(async () => {
    await cluster?.stop();
    rmSync(folder, { recursive: true });
  });

  /** Just the permissions that docs/kafka.md lists. */
  async function permit({ app, events, labels, predictions }, withheld) {
    const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;
    const output = ['CREATE', 'WRITE', 'DESCRIBE_CONFIGS'];
    const grants = [
      ['TOPIC', events, ['READ']],
      ['TOPIC', labels, ['READ']],
      ['TOPIC', predictions, output],
      ['TOPIC', `${app}.`, [...output, 'READ', 'ALTER']],
      ['GROUP', app, ['READ']],
      ['TRANSACTIONAL_ID', `${app}.`, ['WRITE']],
    ].filter(([type]) => type !== withheld);
    const acl = grants.flatMap(([type, resourceName, operations]) =>
      operations.map((operation) => ({
        resourceType: AclResourceTypes[type],
        resourceName,
        resourcePatternType: ResourcePatternTypes[resourceName.endsWith('.') ? 'PREFIXED' : 'LITERAL'],
        principal: 'User:ada',
        host: '*',
        operation: AclOperationTypes[operation],
        permissionType: AclPermissionTypes.ALLOW,
      })),
    );
    await (await kafkajsClient(cluster.brokers, 'admin')).createAcls({ acl });
  }

  async function connect(tls, password, withheld) {
    const app = await newApp(cluster.brokers, { labelPartitions: 1 });
    await permit(app, withheld);
    const flags = [...tls, '--sasl-mechanism', 'PLAIN', '--sasl-username', 'ada'];
    const worker = startWorker({ ...app, brokers: [address] }, flags, { HRVFL_SASL_PASSWORD: password });
    onTestFinished(() => worker.end('SIGKILL'));
    return { app, worker };
  }

  it('works with the documented permissions, and logs no secret', async () => {
    const { app, worker } = await connect(['--tls-ca', authority], PASSWORD);
    await sendJson(cluster.brokers, app.events, [{ id: 1, features: { x: 1 }, label: 'a' }]);
    await worker.logged('Started');
    await until('a prediction', async () => (await readJson(cluster.brokers, app.predictions)).length === 1);
    for (const task of ['join', 'learn']) await worker.logged('Started a task', { task });
    expect(await worker.end()).toBe(0);
    expect(worker.output).not.toContain(PASSWORD);
  });

  it('says that a password is wrong, without repeating it', async () => {
    const { worker } = await connect(['--tls-ca', authority], 'wrong-horse');
    expect(await worker.exited).toBe(1);
    expect(worker.output).toMatch(/authentication failed/i);
    expect(worker.output).not.toContain('wrong-horse');
  });

  it('names a permission that it lacks', async () => {
    const { app, worker } = await connect(['--tls-ca', authority], PASSWORD, 'TRANSACTIONAL_ID');
    expect(await worker.exited).toBe(1);
    expect(worker.logs().at(-1).message).toMatch(new RegExp(`"${app.app}\\..*TRANSACTIONAL_ID_AUTHORIZATION_FAILED`));
  });

  it('does not trust a certificate that it was not given', async () => {
    const { worker } = await connect(['--tls'], PASSWORD);
    expect(await worker.exited).toBe(1);
    expect(worker.output).toMatch(/self.signed certificate/);
  });
});
