-- fields
SELECT id, YEAR(t) a, QUARTER(t) b, MONTH(t) c, WEEK(t) d, DAYOFYEAR(t) e, DAYOFMONTH(t) f, DAYOFWEEK(t) g,
  HOUR(t) h, MINUTE(t) i, SECOND(t) j FROM edges WHERE id <> 4;

-- fields_before_1970
SELECT id, YEAR(t) a, DAYOFMONTH(t) b, HOUR(t) c, MINUTE(t) d, SECOND(t) e, CAST(t AS TIMESTAMP(0)) f
FROM edges WHERE id = 4;

-- extract
SELECT id, EXTRACT(DAY FROM t) a, EXTRACT(DOW FROM t) b, EXTRACT(ISODOW FROM t) c, EXTRACT(DOY FROM t) d,
  EXTRACT(MILLISECOND FROM t) e, EXTRACT(MICROSECOND FROM t) f, EXTRACT(EPOCH FROM t) g,
  EXTRACT(ISOYEAR FROM t) h FROM edges WHERE id <> 4;

-- date_format
SELECT id, DATE_FORMAT(t, 'yyyy-MM-dd HH:mm:ss.SSS') a, DATE_FORMAT(t, 'yyMMdd') b,
  DATE_FORMAT(t, 'EEE, d MMM yyyy h:mm a') c, DATE_FORMAT(t, 'EEEE MMMM D Q') d,
  DATE_FORMAT(t, 'yyyy-MM-dd''T''H:m:s.S') e, DATE_FORMAT(ts, 'HH:mm:ss') f FROM edges;

-- date_format_of_text
SELECT id, DATE_FORMAT(v, 'dd/MM/yyyy HH') a FROM edges WHERE id <> 5;

-- to_timestamp
SELECT id, TO_TIMESTAMP(v) a, TO_TIMESTAMP(v, 'yyyy-MM-dd HH:mm:ss') b,
  TO_TIMESTAMP(CAST(t AS STRING)) c, TO_TIMESTAMP(DATE_FORMAT(t, 'dd.MM.yyyy'), 'dd.MM.yyyy') d,
  TO_TIMESTAMP(DATE_FORMAT(t, 'yyyyMMddHHmm'), 'yyyyMMddHHmm') e, TRY_CAST(v AS TIMESTAMP(3)) f
FROM edges WHERE id <> 5;

-- days_that_do_not_exist
SELECT id, TO_TIMESTAMP(v) a, UNIX_TIMESTAMP(v) b FROM edges WHERE id = 5;

-- to_timestamp_ltz
SELECT id, TO_TIMESTAMP_LTZ(m, 3) a, TO_TIMESTAMP_LTZ(m, 0) b, TO_TIMESTAMP_LTZ(m) c,
  TO_TIMESTAMP_LTZ(x, 0) d, TO_TIMESTAMP_LTZ(d, 0) e, TO_TIMESTAMP_LTZ(x, 3) f FROM edges;

-- to_timestamp_ltz_of_text
SELECT id, TO_TIMESTAMP_LTZ(v) a, TO_TIMESTAMP_LTZ(v, 'yyyy-MM-dd HH:mm:ss') b FROM edges WHERE id IN (1, 3);

-- unix_time
SELECT id, FROM_UNIXTIME(m / 1000) a, FROM_UNIXTIME(n, 'yyyy/MM/dd HH:mm') b, UNIX_TIMESTAMP(v) c,
  UNIX_TIMESTAMP(DATE_FORMAT(t, 'yyyyMMdd'), 'yyyyMMdd') d, UNIX_TIMESTAMP(CAST(t AS STRING)) e
FROM edges WHERE id <> 5;

-- convert_tz
SELECT id, CONVERT_TZ(v, 'UTC', 'America/Los_Angeles') a, CONVERT_TZ(v, 'Asia/Kolkata', 'Europe/Berlin') b
FROM edges WHERE id <> 5;

-- intervals
SELECT id, t + INTERVAL '90' MINUTE a, t - INTERVAL '1' DAY b, t + INTERVAL '1' MONTH c,
  t - INTERVAL '1' YEAR d, t + INTERVAL '1 02:03:04.5' DAY TO SECOND e, t + n * INTERVAL '1' HOUR f FROM edges;

-- timestampadd
SELECT id, TIMESTAMPADD(SECOND, n, t) a, TIMESTAMPADD(HOUR, -5, t) b, TIMESTAMPADD(WEEK, n, t) c,
  TIMESTAMPADD(MONTH, n, t) d, TIMESTAMPADD(QUARTER, 1, t) e, TIMESTAMPADD(YEAR, 1, t) f FROM edges;

-- timestampdiff
CREATE VIEW spans AS SELECT id, t, TIMESTAMP '2024-02-29 12:00:00' e FROM edges;

SELECT id, TIMESTAMPDIFF(SECOND, t, e) a, TIMESTAMPDIFF(MINUTE, t, e) b, TIMESTAMPDIFF(HOUR, e, t) c,
  TIMESTAMPDIFF(DAY, t, e) d, TIMESTAMPDIFF(WEEK, t, e) e, TIMESTAMPDIFF(MONTH, t, e) f,
  TIMESTAMPDIFF(MONTH, e, t) g, TIMESTAMPDIFF(QUARTER, t, e) h, TIMESTAMPDIFF(YEAR, t, e) i FROM spans;

-- months_between
CREATE VIEW spans AS SELECT a.id * 10 + b.id id, a.t, TIMESTAMPADD(MONTH, a.n, b.t) e FROM edges a JOIN edges b
ON a.id / 10 = b.id / 10 AND a.ts BETWEEN b.ts - INTERVAL '1' MINUTE AND b.ts + INTERVAL '1' MINUTE;

SELECT id, TIMESTAMPDIFF(MONTH, t, e) a, TIMESTAMPDIFF(MONTH, e, t) b, TIMESTAMPDIFF(YEAR, t, e) c FROM spans;

-- floor
SELECT id, FLOOR(t TO SECOND) a, FLOOR(t TO MINUTE) b, FLOOR(t TO HOUR) c, FLOOR(t TO DAY) d,
  FLOOR(t TO WEEK) e, FLOOR(t TO MONTH) f, FLOOR(t TO QUARTER) g, FLOOR(t TO YEAR) h FROM edges WHERE id <> 4;

-- ceil
SELECT id, CEIL(t TO SECOND) a, CEIL(t TO MINUTE) b, CEIL(t TO HOUR) c, CEIL(t TO DAY) d,
  CEIL(t TO WEEK) e, CEIL(t TO MONTH) f, CEIL(t TO QUARTER) g, CEIL(t TO YEAR) h FROM edges WHERE id <> 4;

-- precision
SELECT id, CAST(t AS TIMESTAMP(0)) a, CAST(t AS TIMESTAMP(1)) b, t > TIMESTAMP '2024-01-01 00:00:00' c
FROM edges WHERE id <> 4;

-- digits_of_a_time_as_text
SELECT id, CAST(CAST(t AS TIMESTAMP(0)) AS STRING) a FROM edges;

-- in_a_time_zone
SET 'table.local-time-zone' = 'America/New_York';

CREATE VIEW instants AS SELECT id, m, TO_TIMESTAMP_LTZ(m, 3) i
FROM (SELECT id, 1709210730123 + CAST(id AS BIGINT) * 200000000 m FROM edges);

SELECT id, HOUR(i) a, DATE_FORMAT(i, 'yyyy-MM-dd HH:mm') b, CAST(i AS STRING) c, FROM_UNIXTIME(m / 1000) d,
  UNIX_TIMESTAMP(FROM_UNIXTIME(m / 1000)) e, CAST(FLOOR(i TO DAY) AS STRING) f FROM instants;
