import { type ConnectorOf, MAX_TIME } from '#domain';
import { createConsumer } from './kafka-client.js';
import { type Link, type Session, messageStore, untilStopped } from './link.js';

export function kafkaInSession(settings: ConnectorOf<'kafka-in'>, link: Link): Session {
  const store = messageStore(settings, link);
  return async () => {
    const consumer = createConsumer(settings);
    let starting: Promise<void> | undefined;
    try {
      await untilStopped(link.signal, (onFailure) => {
        starting = consumer.start({
          onJoined: link.onConnected,
          onFailure,
          onRecords: (topic, records) =>
            store(
              records
                // A record without a value is a compacted topic's deletion.
                .filter(({ value, origin }) => value !== null && origin !== link.installation)
                .map(({ value, timestamp }) => ({
                  topic,
                  payload: value!,
                  arrived: timestamp > 0 && timestamp <= MAX_TIME ? timestamp : Date.now(),
                })),
            ),
        });
        return starting;
      });
    } finally {
      // Closed while it is still joining, it would go on to consume.
      await starting?.catch(() => {});
      await consumer.close();
    }
  };
}
