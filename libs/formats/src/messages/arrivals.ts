const REMEMBERED_SERIES = 100_000;

/**
 * Times for readings that have none. A burst of one series, such as a broker's backlog, arrives
 * within a millisecond, and each reading would replace the one before. They are set 1 ms apart.
 */
export class Arrivals {
  private readonly latest = new Map<string, { arrived: number; given: number }>();

  timeFor(seriesKey: string, arrived: number): number {
    const last = this.latest.get(seriesKey);
    const given = last && arrived >= last.arrived ? Math.max(arrived, last.given + 1) : arrived;
    if (this.latest.size >= REMEMBERED_SERIES) this.latest.clear();
    this.latest.set(seriesKey, { arrived, given });
    return given;
  }
}
