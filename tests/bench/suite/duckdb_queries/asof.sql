SELECT concat_ws(',', t.symbol, t.ts // 1000, t.price, q.ask) AS cells
FROM inputs t ASOF JOIN quotes q ON t.symbol = q.symbol AND t.ts >= q.ts
WHERE t.price > q.ask + 1000
