// Usage: npm run build && npx tsx bench/operating.ts rollback | follower [DATA_FOLDER SET...] | bytes OLDER_BUILT_CHECKOUT
import { withBrokers } from './kafka/setting.ts';
import { bytesTable } from './operating/bytes.ts';
import { followerTable } from './operating/follower.ts';
import { rollbackTable } from './operating/rollback.ts';

const TABLES = { rollback: rollbackTable, follower: followerTable, bytes: bytesTable };
const [name, ...words] = process.argv.slice(2);

await withBrokers(async (brokers) => console.log(await TABLES[name as keyof typeof TABLES](brokers, words)));
