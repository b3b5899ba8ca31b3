export const REVIEW = `
-- Covers every series that has these tags, and this metric if there is one. They need not exist yet.
CREATE TABLE labels (
  id int8 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  from_t int8 NOT NULL,
  to_t int8 NOT NULL,
  created_at int8 NOT NULL DEFAULT now_ms(),
  exact boolean NOT NULL,
  tags jsonb NOT NULL,
  metric text,
  label text NOT NULL,
  origin text NOT NULL,
  author text NOT NULL
);

-- What a logger or a site visit says of one series, or of every series that has these tags.
CREATE TABLE flags (
  id int8 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  from_t int8 NOT NULL,
  to_t int8 NOT NULL,
  created_at int8 NOT NULL DEFAULT now_ms(),
  series_id int4 REFERENCES series ON DELETE CASCADE,
  rejects boolean NOT NULL,
  flag text NOT NULL,
  tags jsonb,
  CHECK ((series_id IS NULL) <> (tags IS NULL))
);
CREATE UNIQUE INDEX ON flags (series_id, from_t, flag);
CREATE INDEX flags_by_tags ON flags (to_t) WHERE tags IS NOT NULL;

-- A person's decisions. One that is undone stays, as a record.
CREATE TABLE reviews (
  id int8 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  from_t int8 NOT NULL,
  to_t int8 NOT NULL,
  created_at int8 NOT NULL DEFAULT now_ms(),
  action text NOT NULL,
  author text NOT NULL,
  reason text NOT NULL,
  alert_id int8,
  -- A fill's spacing, in milliseconds.
  step int8,
  -- What a drift correction adds at from_t and at to_t.
  start_offset float8,
  end_offset float8,
  undone_at int8,
  undone_by text,
  undo_reason text
);

CREATE TABLE reviewed_series (
  series_id int4 REFERENCES series ON DELETE CASCADE,
  review_id int8 REFERENCES reviews ON DELETE CASCADE,
  PRIMARY KEY (series_id, review_id)
);
CREATE INDEX ON reviewed_series (review_id);

-- A forecast rule leaves rejected readings out of its history, so its evaluators must hear.
CREATE FUNCTION count_review() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE rules_version SET version = version + 1
    WHERE EXISTS (SELECT FROM rules WHERE body -> 'when' ? 'forecast');
  RETURN NULL;
END $$;
CREATE TRIGGER count_change AFTER INSERT OR UPDATE ON reviews EXECUTE FUNCTION count_review();
CREATE TRIGGER count_change AFTER INSERT ON flags
  FOR EACH ROW WHEN (NEW.tags IS NOT NULL) EXECUTE FUNCTION count_review();
`;
