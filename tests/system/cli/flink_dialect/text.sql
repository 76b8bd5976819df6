-- case_and_length
SELECT id, UPPER(s) a, LOWER(s) b, CHAR_LENGTH(s) c, CHARACTER_LENGTH(u) d, REVERSE(s) e FROM edges;

-- joined
SELECT id, s || u a, CONCAT(s, '-', u) b, CONCAT_WS('-', s, u, 'z') c, CONCAT_WS(u, s, 'z') d,
  REPEAT(u, n) e FROM edges;

-- trimmed
SELECT id, TRIM(s) a, LTRIM(s) b, RTRIM(s) c, TRIM(LEADING 'f' FROM s) d, TRIM(TRAILING ' ' FROM s) e,
  TRIM(BOTH 'x' FROM s) f, BTRIM(s, 'xz ') g FROM edges;

-- substring
SELECT id, SUBSTRING(s, n) a, SUBSTRING(s, n, 2) b, SUBSTRING(s FROM 2 FOR n) c, SUBSTR(s, 0, 2) d,
  SUBSTR(s, -4) e, SUBSTRING(s, -20, 19) f FROM edges;

-- ends
SELECT id, LEFT(s, n) a, RIGHT(s, n) b, LEFT(s, -1) c, STARTSWITH(s, u) d, ENDSWITH(s, 'z') e FROM edges;

-- padded
SELECT id, LPAD(s, n, '*') a, RPAD(s, n, '<>') b, LPAD(s, 12, u) c, RPAD(s, 2, u) d FROM edges;

-- searched
SELECT id, POSITION(u IN s) a, LOCATE(u, s) b, LOCATE(u, s, 3) c, LOCATE(u, s, n) d, INSTR(s, u) e FROM edges;

-- replaced
SELECT id, REPLACE(s, u, '_') a, REPLACE(s, 'o', u) b, REPLACE(s, '', '\') c FROM edges;

-- split
SELECT id, SPLIT_INDEX(s, ',', 0) a, SPLIT_INDEX(s, ',', 2) b, SPLIT_INDEX(s, u, 1) c,
  SPLIT_INDEX(s, ',', n) d, SPLIT_INDEX(s, '', 1) e, SPLIT_INDEX(s, 'oo', 1) f FROM edges;

-- split_to_an_array
SELECT id, SPLIT(s, ',') a, SPLIT(s, u) b, SPLIT(s, '') c, CARDINALITY(SPLIT(s, 'o')) d FROM edges;

-- like
SELECT id, s LIKE '%o%' a, s LIKE '_,%' b, s NOT LIKE '' c, s LIKE '%!%%' ESCAPE '!' d, s LIKE u e FROM edges;

-- regexp
SELECT id, REGEXP(s, '\d+') a, REGEXP(s, u) b, REGEXP(s, '(?i)^A') c FROM edges;

-- regexp_extract
SELECT id, REGEXP_EXTRACT(s, '([a-z]+)(\d+)', 2) a, REGEXP_EXTRACT(s, '[a-z]+') b,
  REGEXP_EXTRACT(s, '(x)?([a-z])', 1) c, REGEXP_EXTRACT(s, '(\d*)', 0) d, REGEXP_EXTRACT(s, u, 0) e FROM edges;

-- regexp_extract_of_a_missing_group
SELECT id, REGEXP_EXTRACT(s, '([a-z])', 2) a FROM edges;

-- regexp_replace
SELECT id, REGEXP_REPLACE(s, '[a-z]+', '#') a, REGEXP_REPLACE(s, '(\d)', '<$1\1>') b,
  REGEXP_REPLACE(s, u, '_') c, REGEXP_REPLACE(s, 'o*', '-') d FROM edges;

-- regexp_others
SELECT id, REGEXP_COUNT(s, '[a-z]+') a, REGEXP_INSTR(s, '\d') b, REGEXP_SUBSTR(s, '\d+') c FROM edges;

-- kinds_of_text
SELECT id, IS_DIGIT(v) a, IS_ALPHA(s) b, IS_DECIMAL(v) c FROM edges;

-- kinds_of_numbers
SELECT id, IS_DIGIT(n) a, IS_DECIMAL(x) b, IS_DIGIT(x) c, IS_ALPHA(n) d, IS_DECIMAL(n) e
FROM edges WHERE n IS NOT NULL;

-- parse_url
CREATE VIEW links AS SELECT id, CASE id
  WHEN 1 THEN 'https://ann:pw@example.org:8080/a/b.html?k=1&kk=&l=x%20y#top'
  WHEN 2 THEN 'HTTP://example.org' WHEN 4 THEN 'example.org/a' WHEN 5 THEN 'ftp://[::1]/?l=2'
  WHEN 6 THEN 'shop://example.org/a' END url FROM edges;

SELECT id, PARSE_URL(url, 'PROTOCOL') a, PARSE_URL(url, 'AUTHORITY') b, PARSE_URL(url, 'USERINFO') c,
  PARSE_URL(url, 'HOST') d, PARSE_URL(url, 'FILE') e, PARSE_URL(url, 'PATH') f, PARSE_URL(url, 'QUERY') g,
  PARSE_URL(url, 'REF') h, PARSE_URL(url, 'QUERY', 'l') i, PARSE_URL(url, 'QUERY', 'kk') j FROM links;

-- constants
SELECT SPLIT('ab', '') a, REPLACE('ab', '', '-') b, LPAD('ab', 3, '*') c, LEFT('ab', -1) d, REGEXP('ab', '') e,
  LOCATE('', 'ab', 2) f, CAST('7.9' AS INT) g, SUBSTRING('abc', -2) h FROM edges WHERE id = 1;

-- cast_to_text
SELECT id, CAST(n AS STRING) a, CAST(x AS STRING) b, CAST(d AS STRING) c, CAST(b AS STRING) d,
  CAST(t AS STRING) e, CAST(s AS VARCHAR(3)) f, CAST(m AS VARCHAR) g FROM edges;

-- cast_from_text
SELECT id, TRY_CAST(v AS INT) a, TRY_CAST(v AS DOUBLE) b, TRY_CAST(v AS DECIMAL(4, 0)) c,
  TRY_CAST(v AS BOOLEAN) d, TRY_CAST(CAST(b AS STRING) AS BOOLEAN) e, CAST(CAST(d AS STRING) AS BIGINT) f
FROM edges;

-- fixed_length
SELECT id, CAST(s AS CHAR(5)) a FROM edges;

-- literals_of_unequal_length
SELECT id, CASE WHEN b THEN 'yes' ELSE 'no' END a, IF(b, 'y', 'no') b, COALESCE(u, 'none') c,
  IFNULL(u, 'none') d FROM edges;
