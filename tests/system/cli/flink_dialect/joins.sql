-- interval
SELECT s.id, r.rate FROM sales s, rates r
WHERE s.shop = r.shop AND s.ts BETWEEN r.ts - INTERVAL '2' SECOND AND r.ts + INTERVAL '3' SECOND;

-- interval_left
SELECT s.id, r.rate FROM sales s LEFT JOIN rates r
ON s.shop = r.shop AND s.ts >= r.ts AND s.ts < r.ts + INTERVAL '4' SECOND AND s.qty > 1;

-- interval_right
SELECT s.id, r.rate FROM sales s RIGHT JOIN rates r
ON s.shop = r.shop AND s.ts BETWEEN r.ts AND r.ts + INTERVAL '2' SECOND;

-- interval_full
SELECT s.id, r.rate FROM sales s FULL OUTER JOIN rates r
ON s.shop = r.shop AND r.ts > s.ts - INTERVAL '3' SECOND AND r.ts <= s.ts;

-- temporal
CREATE TABLE versions (
  shop STRING, rate DECIMAL(6, 3), millis BIGINT, ts AS TO_TIMESTAMP(FROM_UNIXTIME(millis / 1000)),
  WATERMARK FOR ts AS ts - INTERVAL '1' SECOND, PRIMARY KEY (shop) NOT ENFORCED
) WITH ('connector' = 'filesystem', 'path' = 'rates.jsonl', 'format' = 'json');

SELECT s.id, s.price * v.rate AS paid FROM sales s JOIN versions FOR SYSTEM_TIME AS OF s.ts AS v ON s.shop = v.shop;

-- temporal_left_of_a_view
CREATE VIEW latest AS SELECT shop, rate, ts FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY shop ORDER BY ts DESC) place FROM rates) WHERE place = 1;

SELECT s.id, v.rate FROM sales s LEFT JOIN latest FOR SYSTEM_TIME AS OF s.ts v ON s.shop = v.shop AND v.rate < 1.2;

-- windows_full
SELECT s.id, r.rate, COALESCE(s.window_start, r.window_start) w
FROM (SELECT * FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '10' SECOND))) s
FULL JOIN (SELECT * FROM TABLE(TUMBLE(TABLE rates, DESCRIPTOR(ts), INTERVAL '10' SECOND))) r
ON s.shop = r.shop AND s.window_start = r.window_start AND s.window_end = r.window_end;

-- windows_anti
SELECT id FROM (SELECT * FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '10' SECOND))) s
WHERE NOT EXISTS (
  SELECT * FROM (SELECT * FROM TABLE(TUMBLE(TABLE rates, DESCRIPTOR(ts), INTERVAL '10' SECOND))) r
  WHERE s.shop = r.shop AND s.window_start = r.window_start AND s.window_end = r.window_end);

-- windows_in
SELECT id FROM (SELECT * FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '10' SECOND))) s
WHERE s.shop IN (
  SELECT shop FROM (SELECT * FROM TABLE(TUMBLE(TABLE rates, DESCRIPTOR(ts), INTERVAL '10' SECOND))) r
  WHERE s.window_start = r.window_start AND s.window_end = r.window_end);

-- with_a_state_ttl
SET 'table.exec.state.ttl' = '1 h';

SELECT s.id, r.rate FROM sales s JOIN rates r USING (shop) WHERE s.qty > 7;

-- union_all
WITH big AS (SELECT shop, price FROM sales WHERE qty > 6)
SELECT * FROM big UNION ALL SELECT shop, rate FROM rates;

-- unnest
SELECT id, tag FROM documents CROSS JOIN UNNEST(tags) AS t (tag);

-- unnest_rows
SELECT id, p.name, p.size FROM documents, UNNEST(parts) AS p (name, size);

-- unnest_left
SELECT id, tag FROM documents LEFT JOIN UNNEST(tags) AS t (tag) ON TRUE;

-- unnest_with_ordinality
SELECT id, tag, place FROM documents CROSS JOIN UNNEST(tags) WITH ORDINALITY AS t (tag, place);

-- unnest_a_map
SELECT id, k, n FROM documents CROSS JOIN UNNEST(counts) AS t (k, n);

-- unnest_split_text
SELECT id, part FROM edges CROSS JOIN UNNEST(SPLIT(s, u)) AS t (part);

-- insert
CREATE TABLE big (code BIGINT, amount DECIMAL(10, 1), note STRING, exact DOUBLE)
WITH ('connector' = 'filesystem', 'path' = 'out/big', 'format' = 'json');

INSERT INTO big (amount, code, exact) SELECT total, id, price FROM sales WHERE qty > 5;

-- statement_set
CREATE TABLE seen (shop STRING, amount DECIMAL(9, 3))
WITH ('connector' = 'filesystem', 'path' = 'out/seen', 'format' = 'json');

CREATE TEMPORARY TABLE IF NOT EXISTS counted (`end` TIMESTAMP(3), n BIGINT)
WITH ('connector' = 'filesystem', 'path' = 'out/counted', 'format' = 'json');

EXECUTE STATEMENT SET BEGIN
  INSERT INTO seen SELECT shop, price FROM sales WHERE qty < 0;
  INSERT INTO seen SELECT shop, rate FROM rates;
  INSERT INTO counted SELECT TUMBLE_END(ts, INTERVAL '30' SECOND), COUNT(*) FROM sales
  GROUP BY TUMBLE(ts, INTERVAL '30' SECOND);
END;
