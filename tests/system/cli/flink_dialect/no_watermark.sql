-- filter
CREATE TABLE plain (id INT, shop STRING, qty INT, price DECIMAL(8, 2), ts TIMESTAMP(3))
WITH ('connector' = 'filesystem', 'path' = 'sales.jsonl', 'format' = 'json');

CREATE TABLE big (id INT, shop STRING, paid DECIMAL(10, 2), `minute` STRING)
WITH ('connector' = 'filesystem', 'path' = 'out/big', 'format' = 'json');

INSERT INTO big SELECT id, UPPER(shop), qty * price, DATE_FORMAT(ts, 'HH:mm') FROM plain WHERE qty > 6;
