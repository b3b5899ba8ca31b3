export const READINGS_VIEW = `
-- A zigzag integer of 0 to 7 bytes, lowest byte first.
CREATE FUNCTION decode_whole(data bytea, pos int, bytes int) RETURNS int8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  n int8 := 0;
BEGIN
  FOR i IN REVERSE bytes - 1 .. 0 LOOP
    n := (n << 8) | get_byte(data, pos + i);
  END LOOP;
  RETURN (n >> 1) # -(n & 1);
END $$;

-- The values from start up to stop, counting from 0. Only a seekable column may start above 0.
CREATE FUNCTION decode_column(stored bytea, start int, stop int) RETURNS float8[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
  -- Copied once, or each get_byte would fetch it from TOAST again.
  data bytea := stored || ''::bytea;
  result float8[] := '{}';
  skipped int := start - start % 32;
  pos int := 1;
  width int;
  sizes int;
  scale float8;
  previous int8;
  step int8;
  bits int8;
  held int;
  mask int8;
  exponent int;
BEGIN
  IF get_byte(data, 0) <> 1 THEN
    RAISE 'Stored readings have unknown encoding %', get_byte(data, 0);
  END IF;
  FOR head IN 0 .. stop - 1 BY 32 LOOP
    IF get_byte(data, pos) >= 128 THEN
      sizes := get_byte(data, pos + 1);
      IF head >= skipped THEN
        scale := ('1e' || (get_byte(data, pos) - 128))::float8;
        previous := decode_whole(data, pos + 2, sizes >> 4);
        step := decode_whole(data, pos + 2 + (sizes >> 4), sizes & 15);
      END IF;
      pos := pos + 2 + (sizes >> 4) + (sizes & 15);
    END IF;
    width := get_byte(data, pos);
    pos := pos + 1;
    IF head < skipped THEN
      pos := pos + CASE width WHEN 127 THEN 256 ELSE 4 * width END;
    ELSIF width = 127 THEN
      FOR i IN head - skipped + 1 .. least(head + 32, stop) - skipped LOOP
        -- SQL cannot read bytes as a double, so rebuild it from its IEEE 754 fields.
        bits := ('x' || encode(substr(data, pos + 1, 8), 'hex'))::bit(64)::int8;
        exponent := (bits >> 52) & 2047;
        result[i] := ((bits & 4503599627370495) + CASE exponent WHEN 0 THEN 0 ELSE 4503599627370496 END)::float8
          * 2::float8 ^ (greatest(exponent, 1) - 1075) * CASE WHEN bits < 0 THEN -1 ELSE 1 END;
        pos := pos + 8;
      END LOOP;
    ELSIF width = 0 THEN
      FOR i IN head - skipped + 1 .. least(head + 32, stop) - skipped LOOP
        previous := previous + step;
        result[i] := previous / scale;
      END LOOP;
    ELSE
      bits := 0;
      held := 0;
      mask := (1::int8 << width) - 1;
      FOR i IN head - skipped + 1 .. least(head + 32, stop) - skipped LOOP
        WHILE held < width LOOP
          bits := bits | (get_byte(data, pos)::int8 << held);
          pos := pos + 1;
          held := held + 8;
        END LOOP;
        previous := previous + step + (((bits & mask) >> 1) # -(bits & 1));
        bits := bits >> width;
        held := held - width;
        result[i] := previous / scale;
      END LOOP;
    END IF;
  END LOOP;
  RETURN result[start - skipped + 1:];
END $$;

CREATE FUNCTION encode_series_id(id int4) RETURNS bytea LANGUAGE sql IMMUTABLE PARALLEL SAFE
  RETURN int4send((1 << 31) | ((id >> 21) << 24) | (((id >> 14) & 127) << 16) | (((id >> 7) & 127) << 8) | (id & 127));

-- The first whole millisecond from this moment on. Infinity becomes a time beyond every reading.
CREATE FUNCTION to_ms(moment timestamptz) RETURNS int8 LANGUAGE sql STABLE PARALLEL SAFE
  RETURN ceil(greatest(least(extract(epoch FROM moment), 1e12), -1e12) * 1000)::int8;

CREATE VIEW unpacked_log AS
  SELECT l.* FROM log_cursors c JOIN write_log l ON l.partition = c.partition AND l.seq > c.seq
  WHERE c.consumer = 'pack';

-- The deleted series that have no unpacked readings either, as the log spells their ids. However
-- many there are, the planner must take them for few and hash them, so this is not to be inlined.
CREATE FUNCTION hidden_series() RETURNS SETOF bytea
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 100 SET search_path FROM CURRENT AS $$
BEGIN
  RETURN QUERY
    SELECT encode_series_id(series_id) FROM deleted_series
    EXCEPT
    SELECT substring(ids FROM generate_series(1, length(ids), 4) FOR 4) FROM (
      SELECT DISTINCT series_ids || ''::bytea AS ids FROM unpacked_log l
      WHERE EXISTS (SELECT FROM deleted_series WHERE partition = l.partition)) lists;
END $$;

-- Leaves out deleted series, and the names that only a refused or unfinished import has used.
-- The log is searched only by a statement that meets a deleted series.
CREATE VIEW known_series AS SELECT * FROM series
  WHERE (live OR imported_at IS NOT NULL)
    AND (NOT EXISTS (SELECT FROM deleted_series WHERE series_id = id)
      OR encode_series_id(id) NOT IN (SELECT * FROM hidden_series()));

-- Inlined by the planner, so that conditions on metric and tags choose series before any decoding.
CREATE FUNCTION readings_between(since timestamptz, until timestamptz)
RETURNS TABLE (metric text, tags jsonb, "time" timestamptz, t int8, value float8, series_id int4)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
  SELECT s.metric, s.tags, to_timestamp(r.t / 1000) + (r.t % 1000) * interval '1 ms', r.t, r.v, s.id
  FROM (SELECT to_ms(since), to_ms(until)) span(low, high),
    series s,
    LATERAL (
      SELECT DISTINCT ON (stored.t) stored.t, stored.v
      FROM (
        SELECT 0::int8 AS seq, unnest(decode_column(b.times, 0, b.count))::int8 AS t,
          unnest(decode_column(b.vals, 0, b.count)) AS v
        FROM blocks b
        WHERE b.series_id = s.id AND b.died IS NULL AND b.last_t >= low AND b.first_t < high
        UNION ALL
        SELECT l.seq, unnest(decode_cells(l.times, bounds[1]::int, bounds[2]::int))::int8,
          unnest(decode_cells(l.vals, bounds[1]::int, bounds[2]::int))
        FROM (
          SELECT u.*, position(encode_series_id(s.id) IN u.series_ids) / 4 AS nth
          FROM unpacked_log u
          WHERE u.partition = s.partition AND u.last_t >= low AND u.first_t < high
            AND position(encode_series_id(s.id) IN u.series_ids) > 0
          OFFSET 0
        ) l, decode_cells(l.starts, l.nth, l.nth + 2) bounds
      ) stored
      WHERE stored.t >= (SELECT low) AND stored.t < (SELECT high)
      ORDER BY stored.t, stored.seq DESC
    ) r;
END;

CREATE VIEW readings AS SELECT * FROM readings_between('-infinity', 'infinity');
`;
