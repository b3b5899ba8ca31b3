export const IMPORTS = `
CREATE TABLE mappings (
  name text PRIMARY KEY,
  options jsonb NOT NULL,
  updated_at int8 NOT NULL DEFAULT now_ms()
);

-- How far \`stillwell migrate\` has copied a table. It moves in the commit that stores the readings.
CREATE TABLE copies (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text NOT NULL UNIQUE,
  settings text NOT NULL,
  last_id text,
  rows int8 NOT NULL DEFAULT 0,
  unmapped int8 NOT NULL DEFAULT 0,
  repeated int8 NOT NULL DEFAULT 0
);

CREATE TABLE copied_series (
  copy_id int4 REFERENCES copies ON DELETE CASCADE,
  series_id int4 REFERENCES series ON DELETE CASCADE,
  -- The copy was the first to write to it, so a later row may replace an earlier one.
  own boolean NOT NULL,
  -- The time of the latest row, which tells the repeated autumn hour apart on resuming.
  last_t int8,
  PRIMARY KEY (copy_id, series_id)
);
`;
