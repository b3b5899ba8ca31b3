const REMEMBERED_SERIES = 100_000;
const REMEMBERED_BURSTS = 8;

/** Times that have been given out, `to` excluded. */
interface Burst {
  from: number;
  to: number;
}

/**
 * Times for readings that have none. A burst of one series, such as a broker's backlog, arrives
 * within a millisecond, and each reading would replace the one before. They are set 1 ms apart.
 */
export class Arrivals {
  private readonly bursts = new Map<string, Burst[]>();

  /** The first free time from `arrived` on. That may go back, as Kafka's partitions are read in turn. */
  timeFor(seriesKey: string, arrived: number): number {
    if (this.bursts.size >= REMEMBERED_SERIES) this.bursts.clear();
    const bursts = this.bursts.get(seriesKey) ?? [];
    let t = arrived;
    const isInTheWay = ({ from, to }: Burst) => from <= t && t < to;
    for (let burst; (burst = bursts.find(isInTheWay));) t = burst.to;

    const before = bursts.find(({ to }) => to === t);
    if (before) before.to++;
    else
      this.bursts.set(seriesKey, [{ from: t, to: t + 1 }, ...bursts].slice(0, REMEMBERED_BURSTS));
    return t;
  }
}
