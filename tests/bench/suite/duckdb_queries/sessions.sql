WITH marked AS (
  SELECT *, coalesce(ts - lag(ts) OVER (PARTITION BY device ORDER BY ts) >= 8, true) AS opens
  FROM inputs
), numbered AS (
  SELECT *, sum(opens::INTEGER) OVER (PARTITION BY device ORDER BY ts) AS burst FROM marked
)
SELECT concat(device, ',', min(ts), ',', max(ts) + 8, ',', count(*), ',', count(level), ',', max(level)) AS cells,
  list(id) AS ids
FROM numbered GROUP BY device, burst HAVING count(*) > 1
