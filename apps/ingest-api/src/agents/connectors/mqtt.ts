// Subscribes with QoS 1 in a lasting session, so the broker keeps whatever we have not acknowledged.
import type { Socket } from 'node:net';
import { finished } from 'node:stream/promises';
import { type IPublishPacket, type MqttClient, connect } from 'mqtt';
import { type ConnectorOf, SECOND, quote } from '#domain';
import { type Message, TopicTemplate } from '#formats';
import { type Link, type Session, messageStore, tlsOptions, untilStopped } from './link.js';

/** What may wait for the next commit. Past this we stop reading, and the broker waits. */
const WAITING_BYTES = 4 * 2 ** 20;
const MESSAGE_BYTES = 500;
const REFUSED = 0x80;

// The client would acknowledge each message before taking the next, which allows one message a
// commit. Given an error, it takes the next without acknowledging, and we do that after the commit.
const ACKNOWLEDGED_LATER = new Error('Acknowledged later');
const puback = (id: number) => [0x40, 2, id >> 8, id & 0xff];

/** Messages that arrive during one commit share the next. */
class Inbox {
  private packets: { packet: IPublishPacket; arrived: number }[] = [];
  private bytes = 0;
  private resume: (() => void) | undefined;
  /** Settles once nothing is waiting. */
  draining: Promise<void> | undefined;

  constructor(
    private readonly client: MqttClient,
    private readonly templates: TopicTemplate[],
    private readonly store: (messages: Message[]) => Promise<void>,
    private readonly fail: (error: unknown) => void,
  ) {}

  take(packet: IPublishPacket, next: () => void): void {
    this.packets.push({ packet, arrived: Date.now() });
    this.bytes += packet.payload.length + packet.topic.length + MESSAGE_BYTES;
    // After a failure `draining` stays set, so nothing later is acknowledged.
    this.draining ??= this.drain().catch(this.fail);
    if (this.bytes < WAITING_BYTES) next();
    else this.resume = next;
  }

  private async drain(): Promise<void> {
    // Lets the client hand over the rest of what it has read.
    await new Promise(setImmediate);
    while (this.packets.length > 0) {
      const { packets, resume } = this;
      [this.packets, this.bytes, this.resume] = [[], 0, undefined];
      resume?.();
      await this.store(packets.flatMap(({ packet, arrived }) => this.toMessage(packet, arrived)));
      const acks = packets.flatMap(({ packet }) =>
        packet.qos === 1 ? puback(packet.messageId!) : [],
      );
      if (acks.length > 0 && this.client.stream.writable)
        this.client.stream.write(Buffer.from(acks));
    }
    this.draining = undefined;
  }

  /** None for a topic that the session subscribed to before an edit. */
  private toMessage({ topic, payload, retain }: IPublishPacket, arrived: number): Message[] {
    for (const template of this.templates) {
      const meaning = template.match(topic);
      if (meaning)
        return [{ topic, meaning, payload: payload as Buffer, arrived, isRetained: retain }];
    }
    return [];
  }
}

export function mqttSession(settings: ConnectorOf<'mqtt'>, link: Link): Session {
  const { url, clientId, username, password } = settings;
  const templates = settings.topics.map((topic) => new TopicTemplate(topic));
  const filters = [...new Set(templates.map(({ filter }) => filter))];
  const store = messageStore(settings, link);

  return async () => {
    const tls = tlsOptions(settings);
    const client = connect(url, {
      ...tls,
      wsOptions: tls,
      clientId,
      username,
      password,
      clean: false,
      reconnectPeriod: 0,
      keepalive: 30,
      connectTimeout: 10 * SECOND,
    });
    let inbox: Inbox | undefined;
    try {
      await untilStopped(link.signal, (fail) => {
        inbox = new Inbox(client, templates, store, fail);
        client.handleMessage = (packet, done) =>
          inbox!.take(packet, () => done(packet.qos === 1 ? ACKNOWLEDGED_LATER : undefined));
        client.on('error', fail);
        client.on('close', () => fail(new Error('The broker closed the connection')));
        client.on('connect', () => {
          // Small acknowledgements must not wait for each other.
          (client.stream as Partial<Socket>).setNoDelay?.(true);
          client.subscribe(filters, { qos: 1 }, (error, _, answer) => {
            const refused = filters.find((_filter, i) => answer?.granted[i] === REFUSED);
            if (refused)
              fail(new Error(`The broker refused the subscription to ${quote(refused)}`));
            else if (error) fail(error);
            else link.onConnected();
          });
        });
      });
    } finally {
      // What is not yet taken stays with the broker. What is taken is stored and acknowledged.
      client.handleMessage = (_, done) => done(ACKNOWLEDGED_LATER);
      await inbox?.draining;
      // Cutting the connection could lose the last acknowledgements, and bring their messages again.
      const { stream } = client;
      client.end();
      await finished(stream, { signal: AbortSignal.timeout(SECOND) }).catch(() => {});
      stream.destroy();
    }
  };
}
