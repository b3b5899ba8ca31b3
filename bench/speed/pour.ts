import { send } from '../api.js';

/** Posts every body, each connection sending its next once it has an answer. */
export async function pour(
  url: string,
  bodies: Buffer[] | AsyncGenerator<Buffer>,
  headers = {},
  connections = 4,
): Promise<void> {
  const queue = Array.isArray(bodies) ? bodies.values() : bodies;
  const connection = async () => {
    for await (const body of queue) await send(url, body, headers);
  };
  await Promise.all(Array.from({ length: connections }, connection));
}
