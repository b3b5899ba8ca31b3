export const RUNS = `
CREATE TABLE runs (
  id int8 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  state text NOT NULL DEFAULT 'queued',
  request jsonb NOT NULL,
  automatic boolean NOT NULL DEFAULT false,
  -- An automatic run's series and time ranges, until it is planned.
  scope bytea,
  -- For each partition, the generation of blocks that the run reads.
  generations int8[] NOT NULL,
  stage int4 NOT NULL DEFAULT 0,
  stages int4 NOT NULL,
  shards int4 NOT NULL DEFAULT 0,
  -- Times that the queue gave up on one of its jobs.
  setbacks int4 NOT NULL DEFAULT 0,
  summary json,
  error text,
  created_at int8 NOT NULL DEFAULT now_ms(),
  finished_at int8
);
CREATE INDEX active_runs ON runs (id) WHERE finished_at IS NULL;
CREATE INDEX automatic_runs ON runs (id) WHERE automatic;

-- Work in progress, dropped when the run ends.
CREATE TABLE run_shards (
  run_id int8 REFERENCES runs ON DELETE CASCADE,
  stage int4,
  shard int4,
  input bytea NOT NULL,
  output bytea,
  detail bytea,
  PRIMARY KEY (run_id, stage, shard)
);
ALTER TABLE run_shards
  ALTER input SET STORAGE EXTERNAL, ALTER output SET STORAGE EXTERNAL, ALTER detail SET STORAGE EXTERNAL;

CREATE TABLE run_rows (
  run_id int8 REFERENCES runs ON DELETE CASCADE,
  page int4,
  -- A JSON array, compressed with raw deflate.
  rows bytea NOT NULL,
  PRIMARY KEY (run_id, page)
);
ALTER TABLE run_rows ALTER rows SET STORAGE EXTERNAL;
`;
