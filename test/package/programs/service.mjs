// Prints what an app's live model answers: node service.mjs BROKERS APP
import { followModel } from 'hrvfl/kafka';

void followModel({ brokers: process.argv[2].split(','), app: process.argv[3] }).then((live) => {
  console.log(JSON.stringify(live.predict({ amount: 1 })));
  return live.close();
});
