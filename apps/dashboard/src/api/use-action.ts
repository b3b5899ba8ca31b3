import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import { queryClient } from './queries.js';

interface Options<Result> {
  /** Said once it has worked. */
  done?: string;
  onDone?: (result: Result) => void;
  /** The caller shows `error` itself, beside its form. */
  isErrorShown?: boolean;
  /** For other pages to find it by. */
  mutationKey?: string[];
}

/** A change on the server. Afterwards, whatever is on screen is fetched again. */
export function useAction<Result, Input = void>(
  act: (input: Input) => Promise<Result>,
  { done, onDone, isErrorShown, mutationKey }: Options<Result> = {},
) {
  return useMutation({
    mutationKey,
    mutationFn: act,
    onSuccess(result) {
      if (done) notifications.show({ message: done });
      onDone?.(result);
      void queryClient.invalidateQueries();
    },
    onError({ message }) {
      if (!isErrorShown)
        notifications.show({
          title: 'That did not work',
          message,
          color: 'red',
          autoClose: 10_000,
        });
    },
  });
}
