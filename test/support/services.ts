// Stand-ins for ntfy, Slack and PagerDuty, on loopback, that refuse what the real ones' documents forbid.
import { z } from 'zod';
import { type Received, startReceiver } from './receivers.js';

/** `judge` gives the status to answer with, or throws at a request that is out of bounds. */
async function startService(judge: (body, request: Received) => number) {
  const accepted: Record<string, never>[] = [];
  const refusals: string[] = [];
  const receiver = await startReceiver((response, _, request) => {
    try {
      const body = JSON.parse(request.raw);
      const status = judge(body, request);
      if (status === 429) refusals.push('too fast');
      else accepted.push(body);
      response.writeHead(status, status === 429 ? { 'retry-after': '1' } : {}).end();
    } catch (error) {
      refusals.push(String(error));
      response.writeHead(400).end();
    }
  });
  return { origin: new URL(receiver.url).origin, close: receiver.close, accepted, refusals };
}

const bytes = (most: number) => z.string().refine((text) => Buffer.byteLength(text) <= most);

export function startNtfy(token: string) {
  const message = z.strictObject({
    topic: z.string().regex(/^[\w-]{1,64}$/),
    title: z.string(),
    message: bytes(4096).min(1),
    priority: z.int().min(1).max(5),
    tags: z.array(z.string()),
    actions: z
      .array(z.strictObject({ action: z.literal('view'), label: z.string(), url: z.url() }))
      .max(3)
      .optional(),
  });
  let burst = 60;
  return startService((body, { path, headers }) => {
    z.literal('/').parse(path);
    z.literal(`Bearer ${token}`).parse(headers.authorization);
    message.parse(body);
    return burst-- > 0 ? 200 : 429;
  });
}

export function startSlack() {
  const escaped = (most: number) =>
    z
      .string()
      .min(1)
      .max(most)
      .regex(/^([^&<>]|&(amp|lt|gt);)*$/);
  const plain = (most: number) => z.object({ type: z.literal('plain_text'), text: escaped(most) });
  const link = z.object({ type: z.literal('mrkdwn'), text: z.string().regex(/^<http[^<>]+>$/) });
  const block = z.union([
    z.strictObject({ type: z.literal('header'), text: plain(150) }),
    z.strictObject({ type: z.literal('section'), text: z.union([plain(3000), link]) }),
  ]);
  const message = z.object({ text: escaped(40_000), blocks: z.array(block).max(50) });
  let lastAt = 0;
  return startService((body, { at }) => {
    message.parse(body);
    if (at - lastAt < 990) return 429;
    lastAt = at;
    return 200;
  });
}

export async function startPagerDuty(routingKey: string) {
  const keys = { routing_key: z.literal(routingKey), dedup_key: z.string().min(1).max(255) };
  const event = z.union([
    z.strictObject({ ...keys, event_action: z.enum(['acknowledge', 'resolve']) }),
    z.object({
      ...keys,
      event_action: z.literal('trigger'),
      payload: z.object({
        summary: z.string().min(1).max(1024),
        source: z.string().min(1),
        severity: z.enum(['critical', 'error', 'warning', 'info']),
      }),
    }),
  ]);
  /** Each time that somebody's phone rang, and what became of that page. */
  const pages: { key: string; state: string }[] = [];
  const service = await startService((body, { raw }) => {
    bytes(512 * 1024).parse(raw);
    const { dedup_key: key, event_action: action } = event.parse(body);
    const open = pages.find((page) => page.key === key && page.state !== 'resolve');
    if (action !== 'trigger') Object.assign(open ?? {}, { state: action });
    else if (!open) pages.push({ key, state: action });
    return 202;
  });
  return { ...service, pages: () => pages.map(({ state }) => state) };
}
