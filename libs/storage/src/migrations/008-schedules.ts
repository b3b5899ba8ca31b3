export const SCHEDULES = `
CREATE TABLE schedules (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  definition jsonb NOT NULL,
  -- Counts edits, so that the queue's copy of an old timing can be told from the new.
  revision int4 NOT NULL DEFAULT 1,
  -- When the next run is due. Null while paused.
  next_at int8,
  created_at int8 NOT NULL DEFAULT now_ms()
);

ALTER TABLE runs ADD schedule_id int4 REFERENCES schedules ON DELETE CASCADE;
CREATE INDEX scheduled_runs ON runs (schedule_id, id) WHERE schedule_id IS NOT NULL;

-- The stretches that have been told of, as far as they have since grown.
CREATE TABLE published_findings (
  id int8 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- A hash of the finding's type, and its series or source.
  subject uuid NOT NULL,
  from_t int8 NOT NULL,
  to_t int8 NOT NULL,
  -- When a run last found it, to within a day.
  found_at int8 NOT NULL DEFAULT now_ms()
);
CREATE INDEX ON published_findings (subject, to_t);
CREATE INDEX ON published_findings (found_at);
`;
