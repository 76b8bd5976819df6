-- arithmetic
SELECT id, m + n a, m * n b, m / 4 c, m % 4 d, MOD(n, 2) e, -n f, x * n g, x / 2 h, ABS(n) i FROM edges;

-- decimal_arithmetic
SELECT id, CAST(d + 1.5 AS STRING) a, CAST(d * d AS STRING) b, CAST(d / 7 AS STRING) c,
  CAST(d % 2 AS STRING) d, CAST(d * n AS STRING) e, CAST(n / 3.0 AS STRING) f, d * x g,
  CAST(m * 0.908 AS STRING) h, CAST(d / 0.7 AS STRING) i, CAST(ABS(d) AS STRING) j FROM edges;

-- decimal_quotients
SELECT id, CAST(d / NULLIF(m, 0) AS STRING) a, CAST(100.0 * n / 7 AS STRING) b,
  CAST(m / NULLIF(d, 0) AS STRING) c FROM edges;

-- decimal_by_an_int
SELECT id, CAST(d / NULLIF(n, 0) AS STRING) a FROM edges;

-- wide_decimals
SELECT id, CAST(CAST(d AS DECIMAL(38, 18)) * CAST(d AS DECIMAL(38, 18)) AS STRING) a,
  CAST(CAST(d AS DECIMAL(38, 18)) / CAST(3 AS DECIMAL(38, 18)) AS STRING) b,
  CAST(CAST(d AS DECIMAL(38, 18)) + m AS STRING) c FROM edges;

-- round
SELECT id, ROUND(x) a, ROUND(x, 2) b, CAST(ROUND(d, 2) AS STRING) c, CAST(ROUND(d) AS STRING) d,
  ROUND(m, -2) e, ROUND(d, -1) f, ROUND(x, 4) g FROM edges;

-- truncate
SELECT id, TRUNCATE(x) a, TRUNCATE(x, 2) b, TRUNCATE(d, 1) c, TRUNCATE(m, -2) d FROM edges;

-- floor_and_ceil
SELECT id, FLOOR(x) a, CEIL(x) b, CAST(FLOOR(d) AS STRING) c, CAST(CEILING(d) AS STRING) d, FLOOR(n) e,
  SIGN(x) f, SIGN(n) g, SIGN(d) h FROM edges;

-- logarithms
SELECT id, LN(x) a, LOG(x) b, LOG2(n) c, LOG10(d) d, LOG(2, x) e, LOG(n, 8) f FROM edges;

-- powers
SELECT id, SQRT(x) a, SQRT(n) b, POWER(x, 2) c, POWER(2, n) d, EXP(n) e, E() f, PI() g FROM edges;

-- powers_out_of_range
SELECT id, POWER(x, 0.5) a, POWER(x, -1) b, EXP(x) c FROM edges;

-- constant_powers
SELECT id, POWER(x, 3) a, POWER(0, x) b, POWER(-2, x) c, LOG(1, x) d, LOG(0, x) e, LOG(10, 1000) f, EXP(1) g
FROM edges WHERE id <> 5;

-- power_that_overflows
SELECT id, POWER(10, x) a FROM edges;

-- angles
SELECT id, SIN(n) a, COS(n) b, TAN(n) c, ASIN(x) d, ACOS(x) e, ATAN(x) f, ATAN2(x, n) g, DEGREES(x) h,
  RADIANS(n) i FROM edges;

-- double_by_zero
SELECT id, 1 / x a, x / n b FROM edges;

-- casts
SELECT id, CAST(x AS INT) a, CAST(d AS BIGINT) b, CAST(d AS DOUBLE) c, CAST(x AS DECIMAL(12, 2)) d,
  CAST(d AS DECIMAL(6, 2)) e, CAST(m AS DECIMAL(5, 1)) f, CAST(d AS DECIMAL) g, CAST(b AS INT) h,
  CAST(n AS BOOLEAN) i FROM edges;

-- narrow_types
SELECT id, CAST(m AS INT) a, CAST(m AS TINYINT) b, CAST(x AS FLOAT) c FROM edges;

-- choices
SELECT id, IF(n > 1, n, m) a, IFNULL(n, -1) b, COALESCE(d, 0) c, NULLIF(n, 0) d, GREATEST(n, m, 1) e,
  CASE n WHEN 0 THEN 'none' WHEN 1 THEN 'once' END f FROM edges;

-- choices_of_decimals
SELECT id, LEAST(d, 1) a, GREATEST(d, 0.25) b, IF(b, d, 1) c FROM edges WHERE d IS NOT NULL;

-- comparisons
SELECT id, n IN (1, 2) a, n NOT IN (1, 2) b, d BETWEEN 0 AND 12.345 c, x = 2.5 d, n IS DISTINCT FROM 2 e,
  b IS NOT TRUE f, b OR n > 0 g, b AND n > 0 h, s < u i, d > x j FROM edges;
