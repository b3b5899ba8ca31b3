import { z } from 'zod';
import { durationSchema, tagsSchema, textSchema } from './fields.js';
import { matcherSchema } from './selection.js';
import { DAY, SECOND } from './time.js';

/** The tags that name a source, such as `{"station": "mill"}`. */
export const sourceTagsSchema = z.record(textSchema, textSchema);

export const coordinatesSchema = z.strictObject({
  latitude: z.number().min(-90).max(90),
  longitude: z.number().min(-180).max(180),
});
export type Coordinates = z.output<typeof coordinatesSchema>;

export const sourceSchema = z.object({
  tags: tagsSchema,
  series: z.int(),
  location: coordinatesSchema.nullable(),
  retiredAt: z.int().nullable().describe('When it was last retired. A later reading undoes that'),
});
export type Source = z.output<typeof sourceSchema>;

export const locationRequestSchema = z.strictObject({
  tags: sourceTagsSchema,
  location: coordinatesSchema.nullable(),
});
export type LocationRequest = z.output<typeof locationRequestSchema>;

const reachSchema = z.strictObject({
  length: z.number().min(1).describe('Metres'),
  velocity: z.number().positive().max(1000).describe('Metres a second'),
  dispersion: z.number().min(0.001).max(1e6).describe('Longitudinal, in square metres a second'),
  carries: matcherSchema
    .optional()
    .describe('The metrics that travel. By default, all but the weather and the logger itself'),
});
/** The stretch of river between two sources. */
export type Reach = z.output<typeof reachSchema>;

const linkFields = {
  upstream: sourceTagsSchema,
  downstream: sourceTagsSchema,
  travelTime: durationSchema,
  ...reachSchema.partial().shape,
};

export const linkRequestSchema = z
  .strictObject({
    ...linkFields,
    travelTime: durationSchema.optional().describe('By default, length over velocity'),
  })
  .superRefine(({ travelTime, length, velocity, dispersion, carries }, context) => {
    const refuse = (field: string, message: string) =>
      context.addIssue({ code: 'custom', path: [field], message });
    if (!(length ?? velocity ?? dispersion ?? carries)) {
      if (!travelTime) refuse('travelTime', 'is missing. Or give length, velocity and dispersion');
      return;
    }
    for (const [field, value] of Object.entries({ length, velocity, dispersion }))
      if (!value) refuse(field, 'is missing, as length, velocity and dispersion go together');
    if (length && velocity && (length / velocity) * SECOND > 366 * DAY)
      refuse('velocity', 'gives a travel time of over a year');
  });
export type LinkRequest = z.output<typeof linkRequestSchema>;

export const linkSchema = z.object({ id: z.int(), ...linkFields });
export type Link = z.output<typeof linkSchema>;
