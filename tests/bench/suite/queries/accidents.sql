-- Places where several cars have stood still for four reports.
CREATE TABLE reports (
  type BIGINT, ts TIMESTAMP, vid BIGINT, speed BIGINT, xway BIGINT, lane BIGINT, dir BIGINT,
  seg BIGINT, pos BIGINT
) WITH (event_time = 'ts');

WITH standing AS (
  SELECT window_time, vid, min(pos) AS pos
  FROM HOP(reports, ts, INTERVAL '30 seconds', INTERVAL '120 seconds')
  WHERE type = 0 AND speed = 0
  GROUP BY window_time, vid HAVING count(*) = 4 AND count(DISTINCT pos) = 1
)
SELECT pos, window_end, count(DISTINCT vid) AS cars
FROM TUMBLE(standing, window_time, INTERVAL '30 seconds')
GROUP BY pos, window_end HAVING count(DISTINCT vid) > 1;
