"""The usual Python loop: consume, predict, learn and produce, at least once."""

import json
import sys
import time

from confluent_kafka import Consumer, Producer
from river import linear_model, preprocessing

job = json.loads(sys.argv[1])
servers = {"bootstrap.servers": ",".join(job["brokers"])}
# By default the client stops fetching for a whole second whenever its queue is full.
consumer = Consumer({**servers, "group.id": job["app"], "auto.offset.reset": "earliest", "fetch.queue.backoff.ms": 10})
producer = Producer(servers)
consumer.subscribe([job["events"]])
model = preprocessing.StandardScaler() | linear_model.LogisticRegression()

started = None
done = 0
while done < job["count"]:
    messages = consumer.consume(2000, timeout=0.1)
    if messages and started is None:
        started = time.perf_counter()
    for message in messages:
        event = json.loads(message.value())
        chance = model.predict_proba_one(event["features"])[True]
        model.learn_one(event["features"], event["label"] == "1")
        output = {"id": event["id"], "prediction": {"label": "1" if chance > 0.5 else "0", "probability": chance}}
        producer.produce(job["predictions"], json.dumps(output), message.key())
    producer.poll(0)
    done += len(messages)
producer.flush()
print(json.dumps({"done": done, "seconds": time.perf_counter() - started}))
consumer.close()
