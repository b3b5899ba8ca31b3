export const READINGS_VIEW = `
-- Seven bits a byte, lowest first. Gives the number times 16, plus its length.
CREATE FUNCTION decode_varint(data bytea, pos int) RETURNS int8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  n int8 := 0;
BEGIN
  FOR i IN 0 .. 7 LOOP
    n := n | ((get_byte(data, pos + i) & 127)::int8 << (7 * i));
    IF get_byte(data, pos + i) < 128 THEN RETURN 16 * n + i + 1; END IF;
  END LOOP;
  RAISE 'Stored readings are damaged: a number does not end';
END $$;

CREATE FUNCTION unzigzag(n int8) RETURNS int8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
  RETURN (n >> 1) # -(n & 1);

-- A frame's first values, from its kind on.
CREATE FUNCTION decode_frame(data bytea, count int) RETURNS float8[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  kind int := get_byte(data, 0);
  scale float8 := ('1e' || (kind >> 2))::float8;
  result float8[] := array_fill(0::float8, ARRAY[count]);
  pos int := 1;
  n int8;
  whole int8;
  step int8 := 0;
  unit int8 := 1;
  delta int8 := 0;
  bits varbit;
  carry int8;
  low int;
  size int;
BEGIN
  IF kind = 92 THEN
    FOR i IN 1 .. count LOOP
      -- SQL cannot read bytes as a double, so rebuild it from its IEEE 754 fields.
      n := ('x' || encode(substr(data, 8 * i - 6, 8), 'hex'))::bit(64)::int8;
      size := (n >> 52) & 2047;
      result[i] := ((n & 4503599627370495) + CASE size WHEN 0 THEN 0 ELSE 4503599627370496 END)::float8
        * 2::float8 ^ (greatest(size, 1) - 1075) * CASE WHEN n < 0 THEN -1 ELSE 1 END;
    END LOOP;
    RETURN result;
  END IF;

  FOR field IN 0 .. 2 LOOP
    CONTINUE WHEN field > 0 AND kind & field = 0;
    n := decode_varint(data, pos);
    pos := pos + (n & 15);
    CASE field
      WHEN 0 THEN whole := unzigzag(n >> 4);
      WHEN 1 THEN step := unzigzag(n >> 4);
      ELSE unit := n >> 4;
    END CASE;
  END LOOP;
  IF pos = length(data) THEN
    FOR i IN 1 .. count LOOP
      result[i] := (whole + (i - 1) * step) / scale;
    END LOOP;
    RETURN result;
  END IF;

  bits := ('x' || encode(substr(data, pos + 1), 'hex'))::varbit;
  pos := 1;
  result[1] := whole / scale;
  FOR head IN 2 .. count BY 32 LOOP
    carry := get_bit(bits, pos - 1);
    low := substring(bits FROM pos + 1 FOR 6)::int4;
    pos := pos + 7;
    n := 0;
    FOR i IN head .. least(head + 31, count) LOOP
      IF low < 63 THEN
        size := position(B'1' IN substring(bits FROM pos FOR 16));
        IF size > 0 THEN
          n := ((size - 1)::int8 << low) | substring(bits FROM pos + size FOR low)::int8;
          pos := pos + size + low;
        ELSE
          size := substring(bits FROM pos + 16 FOR 6)::int4;
          n := substring(bits FROM pos + 22 FOR size)::int8;
          pos := pos + 22 + size;
        END IF;
      END IF;
      delta := carry * delta + unzigzag(n);
      whole := whole + step + unit * delta;
      result[i] := whole / scale;
    END LOOP;
  END LOOP;
  RETURN result;
END $$;

-- The values from start up to stop, counting from 0.
CREATE FUNCTION decode_column(stored bytea, start int, stop int) RETURNS float8[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
  -- Copied once, or each get_byte would fetch it from TOAST again.
  data bytea := stored || ''::bytea;
  result float8[] := '{}';
  pos int := 1;
  passed int := 0;
  count int;
  size int;
BEGIN
  IF get_byte(data, 0) <> 1 THEN
    RAISE 'Stored readings have unknown encoding %', get_byte(data, 0);
  END IF;
  WHILE passed < stop LOOP
    IF pos >= length(data) - 4 THEN
      RAISE 'Stored readings are damaged: a column ends before value %', stop;
    END IF;
    count := decode_varint(data, pos);
    size := decode_varint(data, pos + (count & 15));
    pos := pos + (count & 15) + (size & 15);
    count := least(count >> 4, stop - passed);
    IF passed + count > start THEN
      result := result
        || (decode_frame(substr(data, pos + 1, size >> 4), count))[greatest(start - passed, 0) + 1:];
    END IF;
    passed := passed + count;
    pos := pos + (size >> 4);
  END LOOP;
  RETURN result;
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
