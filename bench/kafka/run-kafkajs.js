// The ceiling for a program on kafkajs: consume, parse and produce, at least once, with no model.
import { Kafka, logLevel, Partitioners } from 'kafkajs';

const { brokers, app, events, predictions, count } = JSON.parse(process.argv[2]);
const kafka = new Kafka({ brokers, logLevel: logLevel.NOTHING, connectionTimeout: 10_000 });
const consumer = kafka.consumer({ groupId: app });
const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
await Promise.all([consumer.connect(), producer.connect()]);
await consumer.subscribe({ topic: events, fromBeginning: true });

let started;
let done = 0;
await consumer.run({
  // Lets one partition's send overlap with the others' work.
  partitionsConsumedConcurrently: 6,
  async eachBatch({ batch: { partition, messages } }) {
    started ??= performance.now();
    // kafkajs groups a send's records in quadratic time.
    for (let start = 0; start < messages.length; start += 1000) {
      const outputs = messages.slice(start, start + 1000).map(({ key, value }) => {
        const { id, label } = JSON.parse(value.toString());
        return { key, partition, value: JSON.stringify({ id, prediction: { label } }) };
      });
      await producer.send({ topic: predictions, messages: outputs });
    }
    done += messages.length;
    if (done < count) return;
    console.log(JSON.stringify({ done, seconds: (performance.now() - started) / 1000 }));
    process.exit(0);
  },
});
