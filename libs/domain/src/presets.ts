// What people know about sensors, as data. The engine itself knows no metric names.
import { z } from 'zod';
import { durationSchema, textSchema } from './fields.js';

const boundsSchema = z
  .strictObject({ min: z.number().optional(), max: z.number().optional() })
  .refine(({ min = -Infinity, max = Infinity }) => min < max, 'min must be below max');

export const changeSchema = z.strictObject({ by: z.number().positive(), within: durationSchema });

const siblingFields = {
  metric: textSchema.describe("A role of the rule's preset, or a metric of the same source"),
  tags: z.record(textSchema, textSchema).optional(),
};

export const sensorSchema = z.strictObject({
  unit: textSchema.optional().describe('Shown in reasons'),
  range: boundsSchema.optional().describe('At or past these, a breach is doubted but still sent'),
  possible: boundsSchema.optional().describe('Past these, a reading is a fault and never an event'),
  sentinels: z
    .array(z.number())
    .max(32)
    .optional()
    .describe('Further codes that mean "no reading"'),
  fastestChange: changeSchema.optional().describe('A faster step is doubted'),
  restsAt: z
    .union([z.array(z.number()).max(32), z.literal('any')])
    .optional()
    .describe('Values at which a flat line is healthy, besides 0 and its own floor'),
  confirmedBy: z
    .array(
      z.strictObject({
        ...siblingFields,
        moves: z.enum(['with', 'against', 'either']).default('with'),
      }),
    )
    .max(16)
    .optional()
    .describe(
      'Siblings whose clear move confirms a breach. An empty list also stops learning them',
    ),
  unreliableWhen: z
    .array(
      z
        .strictObject({
          ...siblingFields,
          name: textSchema.describe('What is then likely, such as "ice"'),
          above: z.number().optional(),
          below: z.number().optional(),
        })
        .refine(({ above, below }) => (above ?? below) !== undefined, 'needs above or below'),
    )
    .max(16)
    .optional(),
  twin: z
    .strictObject({ ...siblingFields, tolerance: z.number().positive() })
    .optional()
    .describe('A redundant sensor that should read the same'),
});
export type Sensor = z.output<typeof sensorSchema>;

/** Sensors by role. A role goes by its own name and by its `aliases`, in any case. */
export const presetSchema = z.record(
  textSchema,
  sensorSchema.extend({ aliases: z.array(textSchema).max(32).optional() }),
);
export type Preset = z.output<typeof presetSchema>;

export const PRESET_NAMES = ['river', 'weather', 'building', 'host'] as const;
export type PresetName = (typeof PRESET_NAMES)[number];
