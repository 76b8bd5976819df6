SELECT concat_ws(',', symbol, ts // 1000, price) AS cells FROM inputs
QUALIFY price > 1000 + avg(price) OVER (PARTITION BY symbol ORDER BY ts ROWS 99 PRECEDING)
