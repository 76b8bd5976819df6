-- In Flink's dialect, after Nexmark's q7: the highest bids of each ten seconds.
CREATE TABLE events (
  kind INT, millis BIGINT, person BIGINT, lot BIGINT, price BIGINT, label STRING,
  ts AS TO_TIMESTAMP_LTZ(millis, 3),
  WATERMARK FOR ts AS ts - INTERVAL '4' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'events.csv', 'format' = 'csv', 'csv.null-literal' = '');

CREATE VIEW bids AS
SELECT ts, person AS bidder, lot, price, label AS channel FROM events WHERE kind = 2;

CREATE VIEW rounds AS
SELECT * FROM TABLE(TUMBLE(TABLE bids, DESCRIPTOR(ts), INTERVAL '10' SECOND));

CREATE VIEW records AS
SELECT window_start, window_end, MAX(price) AS price FROM rounds GROUP BY window_start, window_end;

SELECT b.window_end, b.lot, b.bidder, b.price, b.channel
FROM rounds b JOIN records r
ON b.window_start = r.window_start AND b.window_end = r.window_end AND b.price = r.price;
