CREATE TABLE sales (
  id INT, shop STRING, qty INT, price DECIMAL(8, 2), ts TIMESTAMP(3),
  total AS qty * price,
  WATERMARK FOR ts AS ts - INTERVAL '1' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'sales.jsonl', 'format' = 'json');

CREATE TABLE patient_sales (
  id INT, shop STRING, qty INT, price DECIMAL(8, 2), ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '1' DAY
) WITH ('connector' = 'filesystem', 'path' = 'sales.jsonl', 'format' = 'json');

CREATE TABLE rates (
  shop STRING, rate DECIMAL(6, 3), millis BIGINT,
  ts AS CAST(TO_TIMESTAMP_LTZ(millis, 3) AS TIMESTAMP(3)),
  WATERMARK FOR ts AS ts - INTERVAL '1' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'rates.jsonl', 'format' = 'json');

CREATE TABLE edges (
  id INT, s STRING, u STRING, n INT, m BIGINT, x DOUBLE, d DECIMAL(10, 3), b BOOLEAN,
  t TIMESTAMP(3), v STRING, ts AS TO_TIMESTAMP_LTZ(id, 0), WATERMARK FOR ts AS ts
) WITH ('connector' = 'filesystem', 'path' = 'edges.jsonl', 'format' = 'json');

CREATE TABLE documents (
  id INT, j STRING, tags ARRAY<STRING>, parts ARRAY<ROW<name STRING, size INT>>,
  who ROW<name STRING, age INT>, counts MAP<STRING, INT>,
  ts AS TO_TIMESTAMP_LTZ(id, 0), WATERMARK FOR ts AS ts
) WITH ('connector' = 'filesystem', 'path' = 'documents.jsonl', 'format' = 'json');
