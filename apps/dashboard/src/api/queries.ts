import { QueryCache, QueryClient } from '@tanstack/react-query';
import { ApiError, isOutage } from './client.js';

const SESSION = ['get', '/api/v1/sessions/current'];

/** Query options for what must stay current while it is on screen. */
export const LIVE = { refetchInterval: 2000 };

let isAway = false;

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // The server may well be on this machine, so the browser's idea of being offline says nothing.
    queries: { retry: false, networkMode: 'always', staleTime: 1000 },
    mutations: { networkMode: 'always' },
  },
  queryCache: new QueryCache({
    onError(error) {
      isAway ||= isOutage(error);
      if (error instanceof ApiError && error.status === 401)
        void queryClient.invalidateQueries({ queryKey: SESSION });
    },
    // The session is asked for every few seconds. Once it answers again, so will the rest.
    onSuccess(_, { queryKey }) {
      if (!isAway || queryKey[1] !== SESSION[1]) return;
      isAway = false;
      void queryClient.refetchQueries({
        type: 'active',
        predicate: ({ state }) => state.status === 'error',
      });
    },
  }),
});
