import type { Coordinates } from '#domain';

const EARTH_RADIUS_KM = 6371.0088;

/** On the unit sphere, where neither the poles nor the date line are special. */
export function pointOf({ latitude, longitude }: Coordinates): number[] {
  const [north, east] = [latitude, longitude].map((degrees) => (degrees * Math.PI) / 180);
  return [Math.cos(north) * Math.cos(east), Math.cos(north) * Math.sin(east), Math.sin(north)];
}

/** The straight line through the unit sphere between places this far apart. */
export const chordOf = (km: number) => 2 * Math.sin(km / EARTH_RADIUS_KM / 2);

export function distanceKm(a: Coordinates, b: Coordinates): number {
  const to = pointOf(b);
  const chord = Math.hypot(...pointOf(a).map((x, axis) => x - to[axis]));
  return 2 * EARTH_RADIUS_KM * Math.asin(Math.min(chord / 2, 1));
}
