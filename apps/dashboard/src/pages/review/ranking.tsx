import { useQuery } from '@tanstack/react-query';
import type { RankRow, Run } from '#domain';
import { rowsOf } from '../../api/runs.js';
import { Loaded } from '../../ui/loaded.js';
import { Empty } from '../../ui/page.js';
import { Stepper } from './stepper.js';
import { suspectsOf } from './suspects.js';

export function Ranking({ run: { id, summary } }: { run: Run }) {
  const query = useQuery({
    queryKey: ['suspects', id],
    staleTime: 'static',
    queryFn: async ({ signal }) =>
      suspectsOf(summary?.findings ?? [], await rowsOf<RankRow>(id, signal)),
  });
  return (
    <Loaded query={query} height={400}>
      {(suspects) =>
        suspects.length > 0 ? (
          <Stepper suspects={suspects} />
        ) : (
          <Empty title="No outliers">This method finds none among these readings.</Empty>
        )
      }
    </Loaded>
  );
}
