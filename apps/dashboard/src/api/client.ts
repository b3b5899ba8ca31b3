// `schema.d.ts` is made from the server's zod schemas by `npm run typecheck`.
import createFetchClient, {
  type ClientPathsWithMethod,
  type MaybeOptionalInit,
  type MethodResponse,
} from 'openapi-fetch';
import createQueryClient from 'openapi-react-query';
import { DASHBOARD_HEADER } from '#domain/light';
import type { paths } from './schema.js';

export const HEADERS = { [DASHBOARD_HEADER]: '1' };

export class ApiError extends Error {
  constructor(
    /** 0 if nothing answered. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The same request may work later. */
export const isOutage = (error: unknown) =>
  error instanceof ApiError && (error.status === 0 || error.status > 501);

/** From a refusal's status and body. A proxy's error page says no more than its status. */
export function errorOf(status: number, body: unknown): ApiError {
  const { detail } = (body ?? {}) as { detail?: string };
  const fallback = status ? `The server answered ${status}.` : 'Stillwell cannot be reached.';
  return new ApiError(status, detail ?? fallback);
}

const client = createFetchClient<paths>({ headers: HEADERS });
client.use({
  async onResponse({ response }) {
    if (!response.ok) throw errorOf(response.status, await response.json().catch(() => null));
  },
  onError: ({ request }) => (request.signal.aborted ? undefined : errorOf(0, null)),
});

/** Hooks that look: `api.useQuery('get', '/api/v1/rules')`. */
export const api = createQueryClient(client);

type Method = 'get' | 'post' | 'put' | 'patch' | 'delete';
type Path<M extends Method> = ClientPathsWithMethod<typeof client, M>;
export type Answer<M extends Method, P extends Path<M>> = MethodResponse<typeof client, M, P>;
export type Body<M extends Method, P extends Path<M>> = NonNullable<
  NonNullable<MaybeOptionalInit<paths[P], M>>['body']
>;

/** A request that the compiler cannot check, as its path is known only when it runs. */
export async function send<Result>(method: Method, path: string, init?: object): Promise<Result> {
  const request = client.request as (...args: unknown[]) => Promise<{ data: Result }>;
  return (await request(method, path, init)).data;
}

/** One request. Resolves with the answer's body, or throws an `ApiError`. */
export const call = <M extends Method, P extends Path<M>>(
  method: M,
  path: P,
  init?: MaybeOptionalInit<paths[P], M>,
) => send<Answer<M, P>>(method, path as string, init as object);

/** The `init` of a route with an `{id}` in its path. */
export const withId = (id: number) => ({ params: { path: { id } } });
