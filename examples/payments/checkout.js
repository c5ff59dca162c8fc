// A checkout service that answers from the app's live model: node examples/payments/checkout.js HOST:PORT
//
//   curl -d '{"amount":300,"accountDays":2,"country":"abroad","device":"phone"}' URL
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { followModel } from 'hrvfl/kafka';

const live = await followModel({ brokers: process.argv[2].split(','), app: 'fraud' });

const server = createServer(async (request, response) => {
  try {
    const { prediction, inputs } = live.explain(await json(request));
    const reasons = inputs.slice(0, 2).map(({ input }) => input);
    response.end(JSON.stringify({ ...prediction, reasons, modelAgeMs: live.age }));
  } catch (error) {
    response.writeHead(400).end(JSON.stringify({ error: error.message }));
  }
});
await once(server.listen(0, '127.0.0.1'), 'listening');
console.log(`http://127.0.0.1:${server.address().port}`);

await once(process, 'SIGTERM');
server.close();
await live.close();
