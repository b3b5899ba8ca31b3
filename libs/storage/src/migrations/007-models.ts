export const MODELS = `
-- Outlives its models, so that a deleted version's number is never used again.
CREATE TABLE model_names (name text PRIMARY KEY, last_version int4 NOT NULL);

CREATE TABLE models (
  name text REFERENCES model_names,
  version int4,
  -- The run that trained it, whose last step may run twice.
  run_id int8 UNIQUE,
  info json NOT NULL,
  body bytea NOT NULL,
  created_at int8 NOT NULL DEFAULT now_ms(),
  PRIMARY KEY (name, version)
);

-- Fault rules follow a model's newest version.
CREATE TRIGGER count_change AFTER INSERT OR DELETE ON models EXECUTE FUNCTION count_rule_change();
`;
