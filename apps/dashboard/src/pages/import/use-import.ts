import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useId, useRef, useState } from 'react';
import { useAction } from '../../api/use-action.js';
import { type Options, previewPartOf, upload } from './upload.js';

/** One file on its way from a preview to the store. */
export function useImport(file: File) {
  const [options, setOptions] = useState<Options>({});
  const [settled] = useDebouncedValue(options, 400);
  const preview = useQuery({
    queryKey: ['preview', useId(), settled],
    queryFn: async ({ signal }) =>
      upload('imports/preview', await previewPartOf(file), settled, signal),
    placeholderData: keepPreviousData,
    // Nothing but a new answer, or "Try again", is worth sending the file once more.
    staleTime: 'static',
    refetchOnWindowFocus: false,
    gcTime: 0,
  });

  const [sent, setSent] = useState(0);
  const abort = useRef<AbortController>(null);
  const store = useAction(
    () => {
      setSent(0);
      abort.current = new AbortController();
      return upload('imports', file, options, abort.current.signal, setSent);
    },
    // It goes on while other pages are looked at, so its end is announced wherever one is.
    { done: `${file.name} is imported.`, mutationKey: ['import', file.name] },
  );
  return {
    options,
    answer: (next: Options) => {
      setOptions(next);
      store.reset();
    },
    preview,
    store,
    sent,
    cancel: () => abort.current?.abort(),
  };
}

export type Import = ReturnType<typeof useImport>;
