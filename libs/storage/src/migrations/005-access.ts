export const ACCESS = `
CREATE TABLE accounts (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  created_at int8 NOT NULL DEFAULT now_ms(),
  name text NOT NULL,
  -- The name with its case folded.
  login text NOT NULL UNIQUE,
  role text NOT NULL,
  -- Empty until the first admin, who comes in by a link, sets a password.
  password_hash text NOT NULL,
  timezone text,
  quiet_hours jsonb
);

CREATE TABLE tokens (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  created_at int8 NOT NULL DEFAULT now_ms(),
  name text NOT NULL,
  hash bytea NOT NULL UNIQUE,
  scopes text[] NOT NULL,
  configured boolean NOT NULL DEFAULT false,
  -- A session is a token that belongs to an account, whose role gives its scopes.
  account_id int4 REFERENCES accounts ON DELETE CASCADE,
  expires_at int8
);

CREATE TABLE sign_in_links (
  hash bytea PRIMARY KEY,
  account_id int4 REFERENCES accounts ON DELETE CASCADE,
  expires_at int8 NOT NULL
);

CREATE UNLOGGED TABLE rate_limits (
  key text PRIMARY KEY,
  used int4 NOT NULL,
  resets_at int8 NOT NULL
);
CREATE INDEX ON rate_limits (resets_at);

-- Each running process says so every few seconds.
CREATE UNLOGGED TABLE heartbeats (
  instance uuid PRIMARY KEY,
  service text NOT NULL,
  seen_at int8 NOT NULL,
  -- When its unbroken run of beats began.
  since int8 NOT NULL,
  -- Postgres has just refused it something for want of space.
  is_disk_full boolean NOT NULL
);

-- Each unbroken run of an ingest-api's beats. In between, no sensor could be heard.
CREATE TABLE uptimes (
  since int8 PRIMARY KEY,
  until int8 NOT NULL
);
`;
