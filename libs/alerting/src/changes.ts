// Gathers what one batch of readings did to episodes, and decides what people hear of it.
import { DAY, type Episode, type Series } from '#domain';

export interface Change {
  series: Series;
  episode: Episode;
  /** Subscribers should hear of this change. */
  announce: boolean;
}

export function newEpisode(
  start: Pick<Episode, 'condition' | 'severity' | 'startedAt' | 'value'> & Partial<Episode>,
): Episode {
  return {
    check: null,
    state: 'pending',
    verdict: null,
    verified: false,
    late: false,
    reasons: [],
    notifiedAt: null,
    endedAt: null,
    ...start,
  };
}

export const isOpen = ({ state }: Episode) => state === 'pending' || state === 'firing';

export class Changes {
  private readonly touched = new Map<Episode, Series>();

  /** Applies a change that must be saved. */
  update(series: Series, episode: Episode, change: Partial<Episode> = {}): void {
    this.touched.set(Object.assign(episode, change), series);
    // A clock that is put back could end an episode before it began.
    if (episode.endedAt !== null) episode.endedAt = Math.max(episode.endedAt, episode.startedAt);
  }

  /** One change an episode, however much happened to it: nothing is sent until a batch is through. */
  take(nowMs: number): Change[] {
    if (this.touched.size === 0) return [];
    const changes = [...this.touched].map(([episode, series]) => {
      const wasSent = episode.notifiedAt !== null;
      let announce = episode.state === (wasSent ? 'resolved' : 'firing');
      if (!wasSent && episode.state === 'resolved') {
        episode.late = true;
        announce = nowMs - episode.endedAt! <= DAY;
      }
      if (announce) episode.notifiedAt ??= nowMs;
      return { series, episode: { ...episode }, announce };
    });
    this.touched.clear();
    return changes;
  }
}
