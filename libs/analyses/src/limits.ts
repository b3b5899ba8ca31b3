// Each run is measured, and refused if it is too large, before its costly stage.
import { InputError, LIMITS, RUN_READINGS } from '#domain';

const counted = (count: number) => Math.round(count).toLocaleString('en-US');

export function checkRowCount(rows: number, advice = 'Select less.'): void {
  if (rows <= LIMITS.rowsPerRun) return;
  throw new InputError(
    `This would give ${rows} rows, and the limit is ${LIMITS.rowsPerRun}. ${advice}`,
  );
}

export function checkReadings(work: keyof typeof RUN_READINGS, readings: number): void {
  if (readings <= RUN_READINGS[work]) return;
  throw new InputError(
    `This would take in ${counted(readings)} readings, and the limit for such a run is ${counted(RUN_READINGS[work])}. Select fewer series, or a shorter time.`,
  );
}
