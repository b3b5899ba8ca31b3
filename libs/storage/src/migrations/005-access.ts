export const ACCESS = `
CREATE TABLE tokens (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  created_at int8 NOT NULL DEFAULT now_ms(),
  name text NOT NULL,
  hash bytea NOT NULL UNIQUE,
  scopes text[] NOT NULL,
  configured boolean NOT NULL DEFAULT false
);

-- Each running process says so every few seconds.
CREATE UNLOGGED TABLE heartbeats (
  instance uuid PRIMARY KEY,
  service text NOT NULL,
  seen_at int8 NOT NULL,
  -- When its unbroken run of beats began.
  since int8 NOT NULL
);
`;
