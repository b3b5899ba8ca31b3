export const AUDIT = `
CREATE TABLE audit (
  id int4 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at int8 NOT NULL DEFAULT now_ms(),
  who text NOT NULL,
  -- No reference: the record outlives the account.
  account_id int4,
  address text NOT NULL,
  action text NOT NULL,
  request text NOT NULL,
  details text NOT NULL,
  status int2,
  made_id int8
);
CREATE INDEX ON audit (at);
`;
