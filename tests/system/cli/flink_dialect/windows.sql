-- tumble
SELECT shop, window_start, window_end, window_time, COUNT(*) n, COUNT(qty) q, SUM(total) s, AVG(qty) a
FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '20' SECOND))
GROUP BY shop, window_start, window_end, window_time;

-- tumble_with_named_arguments
SELECT window_start, window_end, MIN(price) lo, MAX(shop) hi, CAST(AVG(price) AS STRING) a
FROM TABLE(TUMBLE(DATA => TABLE sales, TIMECOL => DESCRIPTOR(ts), SIZE => INTERVAL '20' SECONDS))
GROUP BY window_start, window_end;

-- named_offset
SELECT window_start, COUNT(*) n
FROM TABLE(TUMBLE(DATA => TABLE patient_sales, TIMECOL => DESCRIPTOR(ts), SIZE => INTERVAL '20' SECOND,
  `OFFSET` => INTERVAL '-3' SECOND))
GROUP BY window_start, window_end;

-- tumble_without_grouping
SELECT shop, rate, window_start, window_end, window_time FROM TUMBLE(TABLE rates, DESCRIPTOR(ts), INTERVAL '10' SECOND);

-- tumble_with_an_offset
SELECT window_start, window_end, MIN(price) lo, MAX(shop) hi, CAST(AVG(price) AS STRING) a
FROM TABLE(TUMBLE(TABLE patient_sales, DESCRIPTOR(ts), INTERVAL '20' SECOND, INTERVAL '-3' SECOND))
GROUP BY window_start, window_end;

-- hop
SELECT window_start, window_end, COUNT(DISTINCT shop) n, SUM(qty) FILTER (WHERE qty > 3) s
FROM TABLE(HOP(TABLE patient_sales, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '30' SECOND, INTERVAL '4' SECOND))
GROUP BY window_start, window_end HAVING COUNT(*) > 1;

-- cumulate
SELECT window_start, window_end, SUM(qty) s
FROM TABLE(CUMULATE(DATA => TABLE sales, TIMECOL => DESCRIPTOR(ts), STEP => INTERVAL '10' SECOND,
  SIZE => INTERVAL '30' SECOND))
GROUP BY window_start, window_end;

-- cumulate_with_an_offset
SELECT window_start, window_end, SUM(qty) s
FROM TABLE(CUMULATE(TABLE patient_sales, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '30' SECOND, INTERVAL '7' SECOND))
GROUP BY window_start, window_end;

-- session
SELECT shop, window_start, window_end, COUNT(*) n
FROM TABLE(SESSION(TABLE sales PARTITION BY shop, DESCRIPTOR(ts), INTERVAL '3' SECOND))
GROUP BY shop, window_start, window_end;

-- session_of_all_rows
SELECT window_start, window_end, window_time, COUNT(*) n
FROM TABLE(SESSION(TABLE sales, DESCRIPTOR(ts), INTERVAL '2' SECOND))
GROUP BY window_start, window_end, window_time;

-- aggregates
SELECT window_end, STDDEV_POP(CAST(qty AS DOUBLE)) a, VAR_SAMP(CAST(qty AS DOUBLE)) b, AVG(-qty) c,
  SUM(DISTINCT qty) d, AVG(CAST(qty AS DOUBLE)) e
FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '20' SECOND)) GROUP BY window_start, window_end;

-- spread_of_whole_numbers
SELECT window_end, STDDEV_POP(qty) a, VAR_SAMP(qty) b, STDDEV(qty) c, VAR_POP(qty) d
FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '20' SECOND)) GROUP BY window_start, window_end;

-- aggregates_in_order
SELECT window_end, FIRST_VALUE(qty) a, LAST_VALUE(qty) b, LISTAGG(shop) c, LISTAGG(shop, '-') d
FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '20' SECOND)) GROUP BY window_start, window_end;

-- window_of_windows
CREATE VIEW short AS
SELECT shop, window_time AS ts, SUM(qty) s FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '5' SECOND))
GROUP BY shop, window_start, window_end, window_time;

SELECT window_start, MAX(s) s, COUNT(*) n FROM TABLE(TUMBLE(TABLE short, DESCRIPTOR(ts), INTERVAL '20' SECOND))
GROUP BY window_start, window_end;

-- days_in_a_time_zone
SET 'table.local-time-zone' = 'Pacific/Kiritimati';

CREATE TABLE instants (millis BIGINT, ts AS TO_TIMESTAMP_LTZ(millis - 12000, 3),
  WATERMARK FOR ts AS ts - INTERVAL '1' DAY)
WITH ('connector' = 'filesystem', 'path' = 'rates.jsonl', 'format' = 'json');

SELECT DATE_FORMAT(window_start, 'yyyy-MM-dd HH:mm') s, COUNT(*) n, MAX(HOUR(ts)) h
FROM TABLE(TUMBLE(TABLE instants, DESCRIPTOR(ts), INTERVAL '1' DAY)) GROUP BY window_start, window_end;

-- plain_times_in_a_time_zone
SET 'table.local-time-zone' = 'Asia/Kolkata';

SELECT DATE_FORMAT(window_start, 'yyyy-MM-dd HH:mm') s, COUNT(*) n, MAX(HOUR(ts)) h
FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '1' DAY)) GROUP BY window_start, window_end;

-- group_tumble
SELECT shop, TUMBLE_START(ts, INTERVAL '20' SECOND) s, TUMBLE_END(ts, INTERVAL '20' SECOND) e,
  TUMBLE_ROWTIME(ts, INTERVAL '20' SECOND) r, COUNT(*)
FROM sales GROUP BY TUMBLE(ts, INTERVAL '20' SECOND), shop;

-- group_hop
SELECT HOP_START(ts, INTERVAL '10' SECOND, INTERVAL '25' SECOND) s,
  HOP_END(ts, INTERVAL '10' SECOND, INTERVAL '25' SECOND) e, SUM(qty) q
FROM sales GROUP BY HOP(ts, INTERVAL '10' SECOND, INTERVAL '25' SECOND);

-- group_session
SELECT shop, SESSION_START(ts, INTERVAL '5' SECOND) s, SESSION_END(ts, INTERVAL '5' SECOND) e, COUNT(*) n
FROM sales GROUP BY shop, SESSION(ts, INTERVAL '5' SECOND);

-- top_rows_of_a_window
SELECT id, qty, window_end, place FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY qty, id DESC) place
  FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '20' SECOND))
) WHERE place <= 2;

-- top_groups_of_a_window
SELECT * FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY s DESC) place FROM (
    SELECT window_start, window_end, shop, SUM(total) s
    FROM TABLE(HOP(TABLE sales, DESCRIPTOR(ts), INTERVAL '20' SECOND, INTERVAL '40' SECOND))
    GROUP BY window_start, window_end, shop)
) WHERE place < 3;

-- last_row_of_a_window
SELECT shop, rate FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, shop ORDER BY ts DESC) place
  FROM TABLE(TUMBLE(TABLE rates, DESCRIPTOR(ts), INTERVAL '30' SECOND))
) WHERE place = 1;

-- last_row_among_equal_times
SELECT id, shop FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, shop ORDER BY ts DESC) place
  FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '15' SECOND))
) WHERE place = 1;

-- first_row_of_a_key
SELECT id, qty FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY qty ORDER BY ts) place FROM sales)
WHERE place = 1;

-- qualify
SELECT id, shop FROM sales QUALIFY ROW_NUMBER() OVER (PARTITION BY shop ORDER BY ts) = 1;

-- over_rows
SELECT id, SUM(qty) OVER w s, AVG(qty) OVER w a, MAX(price) OVER w m, COUNT(qty) OVER w n FROM sales
WINDOW w AS (PARTITION BY shop ORDER BY ts ROWS BETWEEN 2 PRECEDING AND CURRENT ROW);

-- over_range
SELECT id, SUM(total) OVER (ORDER BY ts RANGE BETWEEN INTERVAL '3' SECOND PRECEDING AND CURRENT ROW) s
FROM sales;

-- over_all_before
SELECT id, COUNT(*) OVER w n, FIRST_VALUE(qty) OVER w f, LAST_VALUE(qty) OVER w l FROM sales
WINDOW w AS (PARTITION BY shop ORDER BY ts);

-- over_distinct
SELECT id, COUNT(DISTINCT shop) OVER (ORDER BY ts ROWS 3 PRECEDING) n FROM sales;

-- lag
SELECT id, LAG(qty) OVER w a, LAG(id, 2, -99) OVER w b FROM sales WHERE id NOT IN (6, 18)
WINDOW w AS (PARTITION BY shop ORDER BY ts);

-- lag_among_equal_times
SELECT id, LAG(qty) OVER w a, LAG(id, 2, -99) OVER w b FROM sales WINDOW w AS (PARTITION BY shop ORDER BY ts);
