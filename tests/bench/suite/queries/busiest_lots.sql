-- In Flink's dialect, after Nexmark's q5: every two seconds, the lots with the most bids in the last ten.
CREATE TABLE events (
  kind INT, millis BIGINT, person BIGINT, lot BIGINT, price BIGINT, label STRING,
  ts AS TO_TIMESTAMP_LTZ(millis, 3),
  WATERMARK FOR ts AS ts - INTERVAL '4' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'events.csv', 'format' = 'csv', 'csv.null-literal' = '');

CREATE VIEW bids AS SELECT ts, lot FROM events WHERE kind = 2;

CREATE VIEW tallies AS
SELECT window_start, window_end, window_time, lot, COUNT(*) AS tally
FROM TABLE(HOP(TABLE bids, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
GROUP BY window_start, window_end, window_time, lot;

CREATE VIEW records AS
SELECT window_start, window_end, MAX(tally) AS tally FROM tallies GROUP BY window_start, window_end;

SELECT t.window_end, t.lot, t.tally
FROM tallies t JOIN records r
ON t.window_start = r.window_start AND t.window_end = r.window_end AND t.tally = r.tally;
