export const READINGS = `
CREATE FUNCTION now_ms() RETURNS int8 LANGUAGE sql VOLATILE
  RETURN floor(date_part('epoch', clock_timestamp()) * 1000)::int8;

CREATE TABLE series (
  -- The log spells an id in 28 bits.
  id int4 GENERATED ALWAYS AS IDENTITY (MAXVALUE 268435455) PRIMARY KEY,
  partition int2 NOT NULL,
  key_hash bytea NOT NULL UNIQUE,
  metric text NOT NULL,
  tags jsonb NOT NULL,
  source text NOT NULL,
  field text,
  unit text,
  -- Written to by a live protocol, and not only by imports.
  live boolean NOT NULL,
  -- When an import was last published, and the latest past reading that any has held.
  imported_at int8,
  imported_until int8,
  retired_at int8,
  -- When someone last deleted any of its readings.
  trimmed_at int8
);
CREATE INDEX ON series (metric);
CREATE INDEX ON series (md5(source));

-- A deleted series keeps its row, as writers remember its id and alerts refer to it. It is listed
-- here until it has blocks again. Changes are made under its partition's generation lock.
CREATE TABLE deleted_series (
  series_id int4 PRIMARY KEY,
  partition int2 NOT NULL
);
CREATE INDEX ON deleted_series (partition);

CREATE TABLE log_partitions (
  partition int2 PRIMARY KEY,
  last_seq int8 NOT NULL DEFAULT 0
) WITH (fillfactor = 10);
INSERT INTO log_partitions (partition) SELECT generate_series(0, 7);

-- Takes a partition's next numbers and returns the last. Its row stays locked to the commit, so
-- entries are numbered in commit order. Call it in partition order, or writers would deadlock.
CREATE FUNCTION take_seqs(wanted int2, how_many int8) RETURNS int8 LANGUAGE plpgsql AS $$
DECLARE
  taken int8;
BEGIN
  UPDATE log_partitions SET last_seq = last_seq + how_many WHERE partition = wanted
    RETURNING last_seq INTO taken;
  RETURN taken;
END $$;

-- One row for each reader of each partition. An entry goes once every cursor has passed it.
CREATE TABLE log_cursors (
  consumer text,
  partition int2,
  seq int8 NOT NULL DEFAULT 0,
  -- An evaluator runs ahead of seq, which is where it would resume after a crash.
  seen_seq int8 NOT NULL DEFAULT 0,
  lease_owner uuid,
  lease_until int8 NOT NULL DEFAULT 0,
  fence int8 NOT NULL DEFAULT 0,
  PRIMARY KEY (consumer, partition)
) WITH (fillfactor = 20);
INSERT INTO log_cursors (consumer, partition)
  SELECT consumer, partition FROM log_partitions, unnest('{pack,alerts}'::text[]) consumer;

CREATE TABLE imports (
  id int8 GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  touched_at int8 NOT NULL DEFAULT now_ms()
);

CREATE TABLE write_log (
  -- Null while an import has the entry staged: no reader sees it.
  seq int8,
  import_id int8 REFERENCES imports ON DELETE CASCADE,
  import_batch int4,
  count int4 NOT NULL,
  received_at int8 NOT NULL DEFAULT now_ms(),
  first_t int8 NOT NULL,
  last_t int8 NOT NULL,
  partition int2 NOT NULL,
  backfill boolean NOT NULL DEFAULT false,
  series_ids bytea NOT NULL,
  starts bytea NOT NULL,
  times bytea NOT NULL,
  vals bytea NOT NULL,
  UNIQUE (partition, seq)
) WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0);
CREATE INDEX ON write_log (import_id, import_batch) WHERE import_id IS NOT NULL;
ALTER TABLE write_log
  ALTER series_ids SET STORAGE EXTERNAL, ALTER starts SET STORAGE EXTERNAL,
  ALTER times SET STORAGE EXTERNAL, ALTER vals SET STORAGE EXTERNAL;

-- SQL cannot read bytes as a double, so this rebuilds one from its IEEE 754 fields.
CREATE FUNCTION decode_double(data bytea, pos int) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  bits int8 := ('x' || encode(substr(data, pos + 1, 8), 'hex'))::bit(64)::int8;
  exponent int := (bits >> 52) & 2047;
BEGIN
  RETURN ((bits & 4503599627370495) + CASE exponent WHEN 0 THEN 0 ELSE 4503599627370496 END)::float8
    * 2::float8 ^ (greatest(exponent, 1) - 1075) * CASE WHEN bits < 0 THEN -1 ELSE 1 END;
END $$;

-- The values of a log entry's column from start up to stop, counting from 0.
CREATE FUNCTION decode_cells(stored bytea, start int, stop int) RETURNS float8[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
  head bytea := substr(stored, 1, 10);
  width int := get_byte(head, 0);
  data bytea := substr(stored, CASE width WHEN 8 THEN 2 ELSE 11 END + width * start, width * (stop - start));
  result float8[] := '{}';
  base float8;
  scale float8;
  n int8;
BEGIN
  IF width = 8 THEN
    RETURN ARRAY(SELECT decode_double(data, 8 * i) FROM generate_series(0, stop - start - 1) i);
  END IF;
  base := decode_double(head, 2);
  scale := ('1e' || get_byte(head, 1))::float8;
  FOR i IN 1 .. stop - start LOOP
    n := 0;
    FOR byte IN 1 .. width LOOP
      n := (n << 8) | get_byte(data, width * i - byte);
    END LOOP;
    result[i] := (base + n) / scale;
  END LOOP;
  RETURN result;
END $$;

-- A partition's generation rises with each change to its blocks, made under this row's lock.
CREATE TABLE generations (
  partition int2 PRIMARY KEY,
  generation int8 NOT NULL DEFAULT 0,
  packed_at int8 NOT NULL DEFAULT 0,
  packed_series int4 NOT NULL DEFAULT 0,
  packs_since_merge int4 NOT NULL DEFAULT 0,
  -- No block of the partition reaches past this time.
  newest_t int8
);
INSERT INTO generations (partition) SELECT partition FROM log_partitions;

CREATE TABLE blocks (
  first_t int8 NOT NULL,
  last_t int8 NOT NULL,
  born int8 NOT NULL,
  died int8,
  min float8 NOT NULL,
  max float8 NOT NULL,
  sum float8 NOT NULL,
  series_id int4 NOT NULL,
  count int4 NOT NULL,
  partition int2 NOT NULL,
  -- The width of the outline's buckets. Null for a block that is too small or sparse to have one.
  grain int4,
  outline bytea NOT NULL,
  times bytea NOT NULL,
  vals bytea NOT NULL,
  PRIMARY KEY (series_id, last_t, born)
);
CREATE INDEX small_blocks ON blocks (partition, series_id) WHERE count < 4096 AND died IS NULL;
CREATE INDEX replaced_blocks ON blocks (partition, died) WHERE died IS NOT NULL;
ALTER TABLE blocks
  ALTER outline SET STORAGE EXTERNAL, ALTER times SET STORAGE EXTERNAL, ALTER vals SET STORAGE EXTERNAL;

-- What each pack added, until an automatic run has taken it.
CREATE TABLE fresh_readings (
  packed_at int8 NOT NULL DEFAULT now_ms(),
  series_ids bytea NOT NULL,
  first_times bytea NOT NULL,
  last_times bytea NOT NULL
);
`;
