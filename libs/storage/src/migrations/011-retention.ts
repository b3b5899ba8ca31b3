export const RETENTION = `
CREATE TABLE retention (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- When a worker last began to apply it.
  applied_at int8 NOT NULL DEFAULT 0,
  metric jsonb NOT NULL,
  keep text NOT NULL
);
CREATE UNIQUE INDEX ON retention (md5(metric::text));
`;
