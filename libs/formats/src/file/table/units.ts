import { isNumber } from '../numbers.js';

const UNIT =
  /^(\S{0,6}[/°%^µμ²³]\S{0,8}|deg ?\w*|[kmch]?(m|g|l|s|v|a|w|wh|pa|hz)|c|f|ft|in|cfs|ntu|fnu|rfu|pp[mbt]|psu|psi|m?bar|[kmgt]i?b|lux|sec|volts?|meters|units?)$/i;

export function isUnit(text: string): boolean {
  return UNIT.test(text);
}

/** The unit in `Level [m]`, `Level (m)`, `Temp, °C (LGR S/N: 1)` or `ODO mg/L`. */
export function unitInName(name: string): string | undefined {
  const plain = name.replace(/ \(\d+\)$/, '');
  const bracketed = /.\[([^[\]]+)\]$/.exec(plain)?.[1].trim();
  if (bracketed) return isNumber(bracketed) ? undefined : bracketed;
  // A last word of one letter more often tells two probes apart.
  const places = [/^[^,(]+, ([^,(]+?)(?: \(|$)/, /.\(([^()]+)\)$/, / (\S\S+|%)$/];
  return places.map((place) => place.exec(plain)?.[1]).find((text) => text && isUnit(text));
}

/** The unit that most cells end in, as in a dashboard's `21.5 °C`. */
export function unitInCells(texts: string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const text of texts) {
    const [, number, unit] = /^(\S*\d)(?: |(?=[%°]))(\D\S*)$/.exec(text) ?? [];
    if (unit && isNumber(number) && isUnit(unit)) counts.set(unit, (counts.get(unit) ?? 0) + 1);
  }
  return [...counts].find(([, count]) => 2 * count > texts.length)?.[0];
}
