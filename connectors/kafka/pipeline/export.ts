import { OnlineClassifier } from '../../../src/index.ts';
import { Connection, checkClientOptions } from '../client/connection.ts';
import { checkTopicName, partitionsOf } from '../client/topics.ts';
import type { ClientOptions } from '../client/types.ts';
import { BrokerError, SetupError } from '../errors.ts';
import { firstContact } from '../waiting.ts';
import { openModelLog } from './model-log.ts';

/** The model that an application last published. It reads only the model topic, so the workers may run on. */
export async function exportModel(options: ClientOptions & { app: string }): Promise<OnlineClassifier> {
  checkClientOptions(options);
  checkTopicName('app', options.app);
  const topic = `${options.app}.model`;
  return firstContact(() =>
    Connection.with(options, undefined, async (connection) => {
      await partitionsOf(connection, topic);
      const { assembler, isEmpty } = await openModelLog(connection, topic, 'committed');
      if (isEmpty) throw new SetupError(`The app "${options.app}" has not published a model yet`);
      // Compaction overtook the read; a second one finds the newer model.
      if (!assembler.latest) throw new BrokerError(`The last model in "${topic}" has parts missing`);
      return OnlineClassifier.restore(assembler.latest.bytes);
    }),
  );
}
