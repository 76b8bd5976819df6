-- In Flink's dialect, after Nexmark's q8: people who list a lot in the same ten seconds in which they sign up.
CREATE TABLE events (
  kind INT, millis BIGINT, person BIGINT, lot BIGINT, price BIGINT, label STRING,
  ts AS TO_TIMESTAMP_LTZ(millis, 3),
  WATERMARK FOR ts AS ts - INTERVAL '4' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'events.csv', 'format' = 'csv', 'csv.null-literal' = '');

CREATE VIEW signups AS SELECT ts, person, label AS nickname FROM events WHERE kind = 0;
CREATE VIEW listings AS SELECT ts, person AS seller FROM events WHERE kind = 1;

CREATE VIEW newcomers AS
SELECT window_start, window_end, person, nickname
FROM TABLE(TUMBLE(TABLE signups, DESCRIPTOR(ts), INTERVAL '10' SECOND))
GROUP BY window_start, window_end, person, nickname;

CREATE VIEW sellers AS
SELECT window_start, window_end, seller
FROM TABLE(TUMBLE(TABLE listings, DESCRIPTOR(ts), INTERVAL '10' SECOND))
GROUP BY window_start, window_end, seller;

SELECT n.window_end, n.person, n.nickname
FROM newcomers n JOIN sellers s
ON n.window_start = s.window_start AND n.window_end = s.window_end AND n.person = s.seller;
