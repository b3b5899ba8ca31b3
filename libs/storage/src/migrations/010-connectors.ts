export const CONNECTORS = `
CREATE TABLE connectors (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  created_at int8 NOT NULL DEFAULT now_ms(),
  name text NOT NULL UNIQUE,
  type text NOT NULL,
  settings jsonb NOT NULL,
  secrets jsonb NOT NULL,
  -- What a web page presents, for the type faro.
  key text UNIQUE,
  paused boolean NOT NULL DEFAULT false,
  -- Rises with each edit, for the process that runs the connector to start it again.
  version int4 NOT NULL DEFAULT 0,
  lease_owner uuid,
  lease_until int8 NOT NULL DEFAULT 0,
  connected boolean NOT NULL DEFAULT false,
  -- When it last gained or lost its connection.
  connected_changed_at int8,
  stored int8 NOT NULL DEFAULT 0,
  skipped int8 NOT NULL DEFAULT 0,
  last_stored_at int8,
  last_error text,
  last_error_at int8
) WITH (fillfactor = 20);

-- Marks what we publish, to tell it from another Stillwell's.
CREATE TABLE installation AS SELECT gen_random_uuid() AS id;

-- A metric keeps its topic for good. To Kafka, names that differ only in . and _ are the same.
CREATE TABLE kafka_topics (
  prefix text,
  metric text,
  topic text NOT NULL,
  PRIMARY KEY (prefix, metric)
);
CREATE UNIQUE INDEX ON kafka_topics (replace(topic, '.', '_'));

-- The metrics that each web app has made, to hold it to its limit.
CREATE TABLE browser_metrics (
  app text PRIMARY KEY,
  metrics text[] NOT NULL
);
`;
