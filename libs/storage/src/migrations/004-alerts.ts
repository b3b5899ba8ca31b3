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
  travel_time text NOT NULL
);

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
  state bytea NOT NULL
) WITH (fillfactor = 50);
CREATE UNIQUE INDEX ON watches (partition, rule_id, md5(source));
ALTER TABLE watches ALTER state SET STORAGE EXTERNAL;

CREATE TABLE alerts (
  id int8 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  rule_id int4 NOT NULL,
  series_id int4 NOT NULL REFERENCES series,
  started_at int8 NOT NULL,
  -- The alert as the API shows it, less its id.
  body jsonb NOT NULL,
  state text GENERATED ALWAYS AS (body ->> 'state') STORED,
  fault text GENERATED ALWAYS AS (coalesce(body ->> 'check', '')) STORED,
  UNIQUE (series_id, started_at, fault, rule_id)
);
CREATE INDEX ON alerts (state, id);

CREATE TABLE subscriptions (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  created_at int8 NOT NULL DEFAULT now_ms(),
  match jsonb NOT NULL,
  channel jsonb NOT NULL,
  secret text NOT NULL,
  disabled boolean NOT NULL DEFAULT false
);

-- Written with the alert that it announces, and removed as its deliveries are made.
CREATE TABLE outbox (
  id int8 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  alert jsonb NOT NULL
);

CREATE TABLE deliveries (
  id int8 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  message_id uuid NOT NULL DEFAULT gen_random_uuid(),
  alert_id int8 NOT NULL REFERENCES alerts ON DELETE CASCADE,
  -- The alert's. Messages that share them go out in order.
  rule_id int4 NOT NULL,
  series_id int4 NOT NULL,
  subscription_id int4 NOT NULL REFERENCES subscriptions ON DELETE CASCADE,
  -- The alert as it stood when the message was decided.
  alert jsonb NOT NULL,
  state text NOT NULL DEFAULT 'pending',
  attempts int4 NOT NULL DEFAULT 0,
  error text,
  created_at int8 NOT NULL DEFAULT now_ms(),
  next_attempt_at int8 DEFAULT now_ms(),
  -- When the next attempt's job was last put on the queue.
  queued_at int8,
  sent_at int8
);
CREATE INDEX ON deliveries (alert_id, subscription_id);
CREATE INDEX ON deliveries (subscription_id);
CREATE INDEX due_deliveries ON deliveries (subscription_id, next_attempt_at, id) WHERE state = 'pending';
CREATE INDEX ordered_deliveries ON deliveries (series_id, rule_id, subscription_id, id) WHERE state = 'pending';
`;
