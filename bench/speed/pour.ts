import { send } from '../api.js';

/** Posts every body, each connection sending its next once it has an answer. */
export async function pour(
  url: string,
  bodies: Buffer[],
  headers = {},
  connections = 4,
): Promise<void> {
  const queue = bodies.values();
  const connection = async () => {
    for (const body of queue) await send(url, body, headers);
  };
  await Promise.all(Array.from({ length: connections }, connection));
}
