export { Arrivals } from './arrivals.js';
export type { Message } from './payloads.js';
export { MessageReader } from './reader.js';
export { TopicTemplate, kafkaTopicNames } from './topics.js';
