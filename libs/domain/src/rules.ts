import { z } from 'zod';
import { untrainedFields, untrainedMethodSchema } from './faults.js';
import { durationSchema, textSchema } from './fields.js';
import { modelNameSchema } from './models.js';
import { PRESET_NAMES, changeSchema, presetSchema, sensorSchema } from './presets.js';
import { selectionSchema } from './selection.js';
import { MINUTE, durationMs } from './time.js';
import { zoneNameSchema } from './weekly.js';

export const severitySchema = z.enum(['info', 'warning', 'critical']);

const bandSchema = z
  .tuple([z.number(), z.number()])
  .refine(([low, high]) => low <= high, 'must be [low, high]');

const faultSchema = z
  .strictObject({
    model: modelNameSchema.optional().describe('Its newest version is used'),
    method: untrainedMethodSchema.optional().describe('One that needs no training'),
    // A rule is shown as it was given, so these are kept without their defaults.
    window: untrainedFields.window.unwrap().optional(),
    kalman: z.union([z.boolean(), untrainedFields.kalman.unwrap().options[1]]).optional(),
    repairs: z.record(textSchema, textSchema).optional().describe('What to try, by class of fault'),
  })
  .refine(({ model, method }) => !model !== !method, 'must have either model or method')
  .refine(
    ({ method, window, kalman }) => method ?? (window ?? kalman) === undefined,
    'window and kalman go only with a method',
  );
export type FaultCondition = z.output<typeof faultSchema>;

const forecastSchema = z
  .strictObject({
    above: z.number().optional(),
    below: z.number().optional(),
    within: durationSchema
      .refine((text) => durationMs(text) >= MINUTE, 'must be at least 1m')
      .describe('How far ahead to warn'),
    called: textSchema.optional().describe('A word for being past the limit, such as "full"'),
    timezone: zoneNameSchema.optional().describe('For naming the day. UTC by default'),
  })
  .refine(
    ({ above, below }) => (above === undefined) !== (below === undefined),
    'must have either above or below',
  );

const CONDITIONS = {
  above: z.number(),
  below: z.number(),
  outside: bandSchema,
  rises: changeSchema,
  falls: changeSchema,
  silent: z
    .union([z.literal(true), durationSchema], 'must be true or a duration such as 10m')
    .describe("true follows each series' own cadence"),
  anomaly: z.literal(true),
  fault: faultSchema,
  forecast: forecastSchema,
};

const conditionSchema = z
  .strictObject(CONDITIONS)
  .partial()
  .refine(
    (when) => Object.keys(when).length === 1,
    `must have exactly one of ${Object.keys(CONDITIONS).join(', ')}`,
  );
export type Condition = z.output<typeof conditionSchema>;

/** What an override may change. */
const settingsSchema = z.strictObject({
  when: conditionSchema,
  severity: severitySchema,
  clear: z
    .union([z.number(), bandSchema])
    .optional()
    .describe('A sent alert ends only at this level, or inside this band'),
  clearFor: durationSchema.optional().describe('A sent alert ends only after this long clear'),
  maxHold: durationSchema
    .optional()
    .describe("How long a doubted breach is held. By default it follows the series' cadence"),
  for: durationSchema.optional().describe('Turns verdicts off: send whatever lasts this long'),
  sensor: sensorSchema.optional().describe("Adds to what the preset knows of the rule's series"),
});
export type RuleSettings = z.output<typeof settingsSchema>;

const monthDaySchema = z
  .string()
  .refine((text) => z.regexes.date.test(`2000-${text}`), 'must be a month and day, such as 11-01');

const overrideSchema = z.strictObject({
  ...selectionSchema.shape,
  season: z
    .strictObject({ from: monthDaySchema, to: monthDaySchema })
    .optional()
    .describe('UTC days, both included. It may span the new year'),
  ...settingsSchema.partial().shape,
});

/** Why these settings cannot work together, if they cannot. */
function conflictIn({ when, clear }: Pick<RuleSettings, 'when' | 'clear'>): string | undefined {
  if (clear === undefined) return undefined;
  const { above, below, outside } = when;
  if (outside) {
    const isInside = Array.isArray(clear) && clear[0] >= outside[0] && clear[1] <= outside[1];
    return isInside ? undefined : `must be a band within [${outside.join(', ')}]`;
  }
  if (above !== undefined)
    return typeof clear === 'number' && clear <= above
      ? undefined
      : `must be a number up to ${above}`;
  if (below !== undefined)
    return typeof clear === 'number' && clear >= below
      ? undefined
      : `must be a number from ${below} up`;
  return 'goes only with above, below or outside';
}

const ruleFields = {
  name: textSchema,
  select: selectionSchema,
  ...settingsSchema.shape,
  severity: severitySchema.default('warning'),
  preset: z
    .union(
      [z.enum(PRESET_NAMES), presetSchema],
      `must be one of ${PRESET_NAMES.join(', ')}, or a whole preset`,
    )
    .optional(),
  roles: z
    .record(textSchema, textSchema)
    .optional()
    .describe("The metric that plays each of the preset's roles"),
  overrides: z.array(overrideSchema).max(1000).optional().describe('Later ones win'),
};

export const ruleRequestSchema = z.strictObject(ruleFields).superRefine((rule, context) => {
  const refuse = (path: (string | number)[], message: string | undefined) => {
    if (message) context.addIssue({ code: 'custom', path, message });
  };
  refuse(['clear'], conflictIn(rule));
  if (rule.roles && !rule.preset) refuse(['roles'], 'needs a preset');
  rule.overrides?.forEach(({ when = rule.when, clear, season, sensor }, i) => {
    refuse(['overrides', i, 'clear'], conflictIn({ when, clear }));
    for (const kind of ['silent', 'fault', 'forecast'] as const) {
      if (!when[kind] !== !rule.when[kind])
        refuse(['overrides', i, 'when'], `cannot change to or from ${kind}`);
    }
    if (when.fault && rule.when.fault && when !== rule.when)
      refuse(
        ['overrides', i, 'when'],
        'cannot change a fault condition, which is about a whole source',
      );
    if (season && sensor) refuse(['overrides', i, 'sensor'], 'cannot depend on the season');
  });
});
export type RuleRequest = z.output<typeof ruleRequestSchema>;

export const ruleSchema = z.object({
  id: z.int(),
  ...ruleFields,
  set: z.string().nullable().describe('The rule set that keeps it in step with a file'),
  createdAt: z.int(),
});
export type Rule = z.output<typeof ruleSchema>;

export const ruleSetSchema = z.strictObject({
  rules: z.array(ruleRequestSchema).superRefine((rules, context) => {
    const names = new Set<string>();
    rules.forEach(({ name }, i) => {
      if (names.has(name))
        context.addIssue({ code: 'custom', path: [i, 'name'], message: 'is used twice' });
      names.add(name);
    });
  }),
});
export type RuleSet = z.output<typeof ruleSetSchema>;

export const ruleChangeSchema = z.object({
  action: z.enum(['create', 'update', 'delete', 'keep']),
  name: z.string(),
  fields: z.array(
    z.object({ field: z.string(), before: z.unknown().optional(), after: z.unknown().optional() }),
  ),
});
export type RuleChange = z.output<typeof ruleChangeSchema>;
