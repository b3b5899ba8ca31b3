// Joins a rule's preset and roles to the series that a source really has.
import { seededRandom } from '#algorithms';
import {
  InputError,
  type RuleRequest,
  type Sensor,
  type Series,
  type StoredModel,
  type Tags,
  isSameUnit,
  quote,
  selects,
} from '#domain';
import { PRESETS } from '../presets/index.js';

export interface SiblingName {
  metric: string;
  tags?: Tags;
}

/** Headings have capitals and spaces where aliases have none. */
const plain = (name: string) => name.toLowerCase().replaceAll(' ', '_');

/** What precedes the unit in a logger's `Turb [NTU]`, `ODO mg/L` or `Temp, °C (LGR S/N: 1)`. */
function beforeUnit(metric: string, unit: string): string | undefined {
  const at = Math.max(...['[', '(', ' '].map((opening) => metric.lastIndexOf(opening + unit)));
  return at > 0 ? metric.slice(0, at).replace(/[ ,]$/, '') : undefined;
}

export class Knowledge {
  /** Differs between rules that differ, and between versions of a model. */
  readonly digest: number;
  private readonly sensors: Map<string, Sensor>;
  /** By `plain` metric name. */
  private readonly roles = new Map<string, string>();

  /** `model` is the one that a fault rule names. Throws an `InputError` for a role that the preset does not have. */
  constructor(
    readonly rule: RuleRequest,
    readonly model?: StoredModel,
  ) {
    const preset = Object.entries(
      typeof rule.preset === 'string' ? PRESETS[rule.preset] : (rule.preset ?? {}),
    );
    this.sensors = new Map(preset);
    this.digest = seededRandom(JSON.stringify([rule, model?.info.version]))();
    const assigned = Object.entries(rule.roles ?? {}).map(([a, b]) => {
      // Whichever side names a role is the role.
      if (this.sensors.has(a)) return [b, a];
      if (this.sensors.has(b)) return [a, b];
      throw new InputError(
        `roles: the preset has no role ${quote(a)}. It has ${[...this.sensors.keys()].join(', ')}.`,
      );
    });
    for (const [role, { aliases = [] }] of preset) {
      if (assigned.some(([, taken]) => taken === role)) continue;
      for (const name of [role, ...aliases]) this.roles.set(plain(name), role);
    }
    for (const [metric, role] of assigned) this.roles.set(plain(metric), role);
  }

  /** The rule's own `sensor` applies only to the series that it selects. */
  sensorOf(series: Series, isSelected: boolean): Sensor {
    const role = this.sensors.get(this.roleOf(series) ?? '');
    const known = { ...role, ...(series.unit && { unit: series.unit }) };
    if (!isSelected) return known;
    const overrides = (this.rule.overrides ?? []).filter((override) => selects(override, series));
    return Object.assign(
      known,
      this.rule.sensor,
      ...overrides.map(({ sensor }) => sensor),
    ) as Sensor;
  }

  /** The series among `all` that a preset or a rule means by this name. */
  named(name: SiblingName, all: Series[]): Series[] {
    return all.filter(
      (series) =>
        (series.metric === name.metric || this.roleOf(series) === name.metric) &&
        selects({ tags: name.tags }, series),
    );
  }

  private roleOf({ metric, unit }: Series): string | undefined {
    const named = this.roles.get(plain(metric));
    if (named !== undefined || !unit) return named;
    const role = this.roles.get(plain(beforeUnit(metric, unit) ?? metric));
    // A role's bounds would make faults of readings in another unit, such as °F, or mV for pH.
    const { unit: expected, range } = this.sensors.get(role ?? '') ?? {};
    return (expected ? isSameUnit(expected, unit) : !range) ? role : undefined;
  }
}
