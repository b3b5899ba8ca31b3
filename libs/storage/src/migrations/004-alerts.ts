export const ALERTS = `
CREATE TABLE rules (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  created_at int8 NOT NULL DEFAULT now_ms(),
  changed_at int8 NOT NULL DEFAULT now_ms(),
  rule_set text,
  body jsonb NOT NULL
);

CREATE FUNCTION stamp_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.changed_at := now_ms();
  RETURN NEW;
END $$;
CREATE TRIGGER stamp BEFORE UPDATE ON rules FOR EACH ROW EXECUTE FUNCTION stamp_change();

CREATE TABLE links (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  created_at int8 NOT NULL DEFAULT now_ms(),
  upstream text NOT NULL,
  downstream text NOT NULL,
  travel_time text NOT NULL,
  reach jsonb
);

CREATE TABLE locations (
  source text NOT NULL,
  location jsonb NOT NULL
);
CREATE UNIQUE INDEX ON locations (md5(source));

-- Rises with every change to rules, links or retirements, so that an evaluator can check for one cheaply.
CREATE TABLE rules_version (version int8 NOT NULL);
INSERT INTO rules_version VALUES (0);
CREATE FUNCTION count_rule_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE rules_version SET version = version + 1;
  NOTIFY rules;
  RETURN NULL;
END $$;
CREATE TRIGGER count_change AFTER INSERT OR UPDATE OR DELETE ON rules
  EXECUTE FUNCTION count_rule_change();
CREATE TRIGGER count_change AFTER INSERT OR UPDATE OR DELETE ON links
  EXECUTE FUNCTION count_rule_change();
CREATE TRIGGER count_change AFTER UPDATE OF retired_at ON series
  EXECUTE FUNCTION count_rule_change();

-- The state machine's memory of one rule on one source, as of log entry seq.
CREATE TABLE watches (
  partition int2 NOT NULL,
  rule_id int4 NOT NULL,
  source text NOT NULL,
  seq int8 NOT NULL,
  is_asleep boolean NOT NULL,
  state bytea NOT NULL
) WITH (fillfactor = 50);
CREATE UNIQUE INDEX ON watches (partition, rule_id, md5(source));
ALTER TABLE watches ALTER state SET STORAGE EXTERNAL;

-- A few numbers for each watched series of a partition, as of the evaluator's cursor.
CREATE TABLE lookouts (
  partition int2 PRIMARY KEY,
  version int2 NOT NULL,
  state bytea NOT NULL
);
ALTER TABLE lookouts ALTER state SET STORAGE EXTERNAL;

CREATE TABLE alerts (
  id int8 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- 'rule', 'finding', or 'warning' of the event upstream that cause_id names.
  kind text NOT NULL,
  cause_id int8 REFERENCES alerts ON DELETE CASCADE,
  rule_id int4,
  -- A place can be warned though nothing is measured there.
  series_id int4 REFERENCES series,
  source text NOT NULL,
  started_at int8 NOT NULL,
  -- The failed check, or ''.
  fault text NOT NULL DEFAULT '',
  -- The alert as it was raised. People's answers are kept apart, so that neither overwrites the other.
  body jsonb NOT NULL,
  acknowledged jsonb,
  overruled jsonb,
  label_id int8,
  verdict text GENERATED ALWAYS AS (coalesce(overruled, body) ->> 'verdict') STORED,
  state text GENERATED ALWAYS AS (CASE
    WHEN overruled IS NULL THEN body ->> 'state'
    WHEN overruled ->> 'verdict' = 'glitch' THEN 'suppressed'
    WHEN body ->> 'endedAt' IS NULL THEN 'firing'
    ELSE 'resolved' END) STORED
);
CREATE UNIQUE INDEX ON alerts (series_id, started_at, fault, rule_id) WHERE kind = 'rule';
CREATE INDEX ON alerts (state, id);
CREATE INDEX ON alerts (cause_id) WHERE cause_id IS NOT NULL;
CREATE INDEX unended_alerts ON alerts (md5(source)) WHERE body ->> 'endedAt' IS NULL;

-- The alert as the API shows it.
CREATE FUNCTION shown(a alerts) RETURNS jsonb LANGUAGE sql STABLE RETURN a.body || jsonb_build_object(
  'id', a.id, 'state', a.state, 'verdict', a.verdict, 'acknowledged', a.acknowledged, 'overruled', a.overruled,
  'verified', coalesce(a.overruled ->> 'verdict' = 'event', (a.body -> 'verified')::boolean));

-- Written with the change that it announces, and removed as that is dispatched.
CREATE TABLE outbox (
  id int8 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  alert_id int8 NOT NULL REFERENCES alerts ON DELETE CASCADE,
  at int8 NOT NULL DEFAULT now_ms(),
  -- Keeps a start from being overtaken by its end. Null means the alert as it stands.
  snapshot jsonb,
  -- Subscriptions that know nothing of the alert may want to.
  is_new boolean NOT NULL
);
CREATE FUNCTION wake_dispatcher() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NOTIFY outbox;
  RETURN NULL;
END $$;
CREATE TRIGGER wake AFTER INSERT ON outbox FOR EACH ROW EXECUTE FUNCTION wake_dispatcher();

-- What was decided about each alert. It outlives the subscriptions and deliveries that it names.
CREATE TABLE timeline (
  id int8 GENERATED ALWAYS AS IDENTITY,
  alert_id int8 NOT NULL,
  at int8 NOT NULL DEFAULT now_ms(),
  kind text NOT NULL,
  subscription_id int4,
  delivery_id int8,
  text text NOT NULL
);
CREATE INDEX ON timeline (alert_id, subscription_id);
`;
