import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * A stand-in for the three calls of a Schema Registry that hrvfl makes. A schema's id is its index, and its subject's only
 * version is 1. A Protobuf schema comes as its `descriptor` only if that format is asked for.
 */
export async function startRegistry(schemas, { authorization } = {}) {
  const registry = { schemas, status: 200 };
  const server = createServer(async (request, response) => {
    const answer = (status, body) => void response.writeHead(status).end(JSON.stringify(body));
    const given = request.headers.authorization;
    if (given !== authorization) return answer(401, { error_code: 401, message: `Not allowed: ${given}` });
    if (registry.status !== 200) return answer(registry.status, 'Try again');
    const { pathname, searchParams } = new URL(request.url, 'http://registry');
    const [, kind, name, id] = pathname.split('/').map(decodeURIComponent);
    if (request.method === 'POST')
      return answer(200, { id: schemas.push({ ...(await json(request)), subject: name }) - 1 });
    const found = kind === 'subjects' ? schemas.find(({ subject }) => subject === name) : schemas[id];
    if (!found) return answer(404, { error_code: 40403, message: 'Schema not found' });
    const { descriptor, ...info } = found;
    if (searchParams.get('format') !== 'serialized') return answer(200, info);
    answer(descriptor ? 200 : 500, { ...info, schema: descriptor });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(registry, { url: `http://127.0.0.1:${server.address().port}` });
}

export const framed = (id, ...parts) => Buffer.concat([Buffer.from([0, 0, 0, 0, id]), ...parts]);
