export const SUBSCRIPTIONS = `
CREATE TABLE subscriptions (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  created_at int8 NOT NULL DEFAULT now_ms(),
  account_id int4 REFERENCES accounts ON DELETE CASCADE,
  -- 'unconfirmed' or 'confirmed', for someone without an account.
  resident text,
  -- The request, less its channel.
  settings jsonb NOT NULL,
  channel jsonb NOT NULL,
  -- The receiver knows the secret that signs webhooks. Only we know the key that signs links.
  secret text NOT NULL,
  link_key uuid NOT NULL DEFAULT gen_random_uuid(),
  disabled boolean NOT NULL DEFAULT false,
  -- From the receiver's Retry-After.
  paused_until int8 NOT NULL DEFAULT 0,
  -- How it is filed for matching.
  shape text COLLATE "C" NOT NULL,
  keys text[] COLLATE "C" NOT NULL
);
CREATE INDEX ON subscriptions (account_id);
CREATE INDEX ON subscriptions (shape);
CREATE INDEX ON subscriptions USING gin (keys) WITH (fastupdate = off);
CREATE INDEX ON subscriptions (((settings -> 'escalate' ->> 'to')::int4));
CREATE UNIQUE INDEX resident_addresses ON subscriptions (lower(channel ->> 'to')) WHERE resident IS NOT NULL;

CREATE TABLE resident_offer (offer jsonb NOT NULL);
INSERT INTO resident_offer VALUES ('{"enabled": false, "sources": [], "match": {}}');

CREATE TABLE silences (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  match jsonb NOT NULL,
  alert_ids int8[],
  from_t int8 NOT NULL,
  to_t int8,
  recurring jsonb,
  -- For a site visit, the flag on its readings.
  flag_id int8,
  comment text,
  author text NOT NULL
);

-- A subscription's share in an alert. The Recipient type explains the columns.
CREATE TABLE recipients (
  alert_id int8 NOT NULL REFERENCES alerts ON DELETE CASCADE,
  subscription_id int4 NOT NULL REFERENCES subscriptions ON DELETE CASCADE,
  verdict text NOT NULL,
  -- A subscription's alerts on one topic are a group.
  topic text COLLATE "C" NOT NULL,
  escalated_from int4,
  incident int8,
  awaited_since int8,
  was_silenced boolean NOT NULL DEFAULT false,
  has_escalated boolean NOT NULL DEFAULT false,
  reminded_at int8,
  revision int4 NOT NULL DEFAULT 0,
  knows_of_answer boolean NOT NULL DEFAULT false,
  hold text,
  -- The alert has changed since the dispatcher last looked.
  has_news boolean NOT NULL DEFAULT false,
  due_at int8,
  is_done boolean NOT NULL DEFAULT false,
  PRIMARY KEY (alert_id, subscription_id, verdict)
);
CREATE INDEX ON recipients (subscription_id, is_done, topic);
CREATE INDEX due_recipients ON recipients (due_at, subscription_id, topic) WHERE due_at IS NOT NULL;

CREATE TABLE deliveries (
  id int8 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  message_id uuid NOT NULL DEFAULT gen_random_uuid(),
  created_at int8 NOT NULL DEFAULT now_ms(),
  subscription_id int4 NOT NULL REFERENCES subscriptions ON DELETE CASCADE,
  -- A group's messages go out in order. '' is for tests and invitations, which wait for nothing.
  topic text COLLATE "C" NOT NULL,
  body jsonb NOT NULL,
  -- Until then, the group's further news is gathered for a follow-up. Null leaves that as it was.
  folds_until int8,
  lane text NOT NULL,
  state text NOT NULL,
  attempts int4 NOT NULL DEFAULT 0,
  error text,
  -- When it was made or last resent, and the attempts made before that.
  trying_since int8 NOT NULL DEFAULT now_ms(),
  earlier_attempts int4 NOT NULL DEFAULT 0,
  -- Null behind an earlier message. During an attempt, when its lease runs out.
  next_attempt_at int8,
  sent_at int8
);
CREATE INDEX ON deliveries (subscription_id, topic, id);
CREATE INDEX ON deliveries (subscription_id, id) WHERE lane = 'stream';
CREATE INDEX waiting_deliveries ON deliveries (subscription_id, topic, id) WHERE state = 'pending';
CREATE INDEX due_deliveries ON deliveries (lane, next_attempt_at) WHERE next_attempt_at IS NOT NULL;
CREATE INDEX failed_deliveries ON deliveries (id) WHERE state = 'failed';

CREATE TABLE attempts (
  delivery_id int8 NOT NULL,
  at int8 NOT NULL DEFAULT now_ms(),
  attempt int4 NOT NULL,
  error text,
  PRIMARY KEY (delivery_id, attempt)
);
`;
