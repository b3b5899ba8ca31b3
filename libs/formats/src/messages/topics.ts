// MQTT topic templates, and the names of Kafka topics.
import { createHash } from 'node:crypto';
import { type Tags, placeholderIn } from '#domain';

/** What a topic says of its messages. */
export interface TopicMeaning {
  metric?: string;
  tags: Tags;
  /** Some level matched a wildcard that has no name, so the tags may not tell senders apart. */
  isVague: boolean;
}

/** Such as `sensors/{station}/{metric}`. */
export class TopicTemplate {
  private readonly levels: string[];
  private readonly names: (string | undefined)[];

  constructor(template: string) {
    this.levels = template.split('/');
    this.names = this.levels.map(placeholderIn);
  }

  /** What to subscribe to. */
  get filter(): string {
    return this.levels.map((level, i) => (this.names[i] ? '+' : level)).join('/');
  }

  match(topic: string): TopicMeaning | undefined {
    const { levels, names } = this;
    const parts = topic.split('/');
    const isOpen = levels.at(-1) === '#';
    if (isOpen ? parts.length < levels.length - 1 : parts.length !== levels.length)
      return undefined;
    const named: [string, string][] = [];
    for (const [i, level] of levels.entries()) {
      if (names[i]) named.push([names[i], parts[i]]);
      else if (level !== '+' && level !== '#' && level !== parts[i]) return undefined;
    }
    const { metric, ...tags } = Object.fromEntries(named);
    return { metric, tags, isVague: isOpen || levels.includes('+') };
  }
}

const KAFKA_NAME_LENGTH = 249;
const HASH_LENGTH = 8;

/** Names for a metric's topic, best first: its own if Kafka allows that, then ones made safe and marked with a hash. */
export function* kafkaTopicNames(prefix: string, metric: string): Generator<string> {
  const name = prefix + metric;
  // Names that start with two underscores are Kafka's own.
  if (/^(?!__|\.\.?$)[\w.-]+$/.test(name) && name.length <= KAFKA_NAME_LENGTH) yield name;
  const safe = name
    .replace(/[^\w.-]+/g, '_')
    .replace(/^_+/, '_')
    .slice(0, KAFKA_NAME_LENGTH - HASH_LENGTH - 1);
  const hash = createHash('sha256').update(metric).digest('hex');
  for (let i = 0; i < hash.length; i += HASH_LENGTH)
    yield `${safe}-${hash.slice(i, i + HASH_LENGTH)}`;
}
