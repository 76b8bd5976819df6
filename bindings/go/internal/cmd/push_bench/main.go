// Push_bench is the loop of tests/bench/push_bench.c through the binding: with columns, with many
// structs, and with one struct at a time.
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"headwater.example/headwater"
)

const batchRows = 4096

const query = `
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');
CREATE VIEW idle AS SELECT meter, window_time FROM TUMBLE(readings, ts, INTERVAL '1 day')
  GROUP BY meter, window_time HAVING sum(wh) = 0;
CREATE VIEW blackouts AS SELECT window_start AS day, count(*) AS meters
  FROM TUMBLE(idle, window_time, INTERVAL '1 day') GROUP BY window_start HAVING count(*) > 7;`

type reading struct {
	Ts        headwater.Timestamp
	Meter, Wh int64
}

type workload struct{ meters, days int }

func (w workload) rows() int { return w.meters * w.days * 24 }

// reading makes one meter in a hundred use nothing on every fifth day.
func (w workload) reading(row int) reading {
	hour, meter := int64(row/w.meters), int64(row%w.meters)
	made := reading{headwater.Timestamp(1704067200+hour*3600) * 1_000_000, meter, 20 + (meter+hour)%128}
	if hour/24%5 == 2 && meter%100 == 0 {
		made.Wh = 0
	}
	return made
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: push_bench METERS DAYS")
	}
	w := workload{must(strconv.Atoi(os.Args[1])), must(strconv.Atoi(os.Args[2]))}

	ts, meter, wh := make([]headwater.Timestamp, w.rows()), make([]int64, w.rows()), make([]int64, w.rows())
	for i := range ts {
		row := w.reading(i)
		ts[i], meter[i], wh[i] = row.Ts, row.Meter, row.Wh
	}
	columns := w.nanosecondsARow(func(source *headwater.Source, from, to int) (int, error) {
		return source.PushBatch(headwater.Batch{Columns: []headwater.Column{
			{Values: ts[from:to]}, {Values: meter[from:to]}, {Values: wh[from:to]},
		}})
	})

	structs := make([]reading, w.rows())
	for i := range structs {
		structs[i] = w.reading(i)
	}
	many := w.nanosecondsARow(func(source *headwater.Source, from, to int) (int, error) {
		return headwater.Push(source, structs[from:to]...)
	})
	one := w.nanosecondsARow(func(source *headwater.Source, from, to int) (int, error) {
		for _, row := range structs[from:to] {
			if _, err := headwater.Push(source, row); err != nil {
				return 0, err
			}
		}
		return to - from, nil
	})
	fmt.Printf(`{"columns": %.2f, "structs": %.2f, "row": %.2f}`+"\n", columns, many, one)
}

func (w workload) nanosecondsARow(push func(source *headwater.Source, from, to int) (int, error)) float64 {
	pipeline := must(headwater.Open(query))
	defer pipeline.Close()
	source := must(pipeline.OpenSource("readings", 0))
	blackouts := 0
	pullAll := func() {
		for result, err := range pipeline.Results() {
			must(result, err)
			blackouts++
		}
	}

	runtime.GC() // of what generating the rows left
	start := cpuTime()
	for from := 0; from < w.rows(); from += batchRows {
		must(push(source, from, min(from+batchRows, w.rows())))
		pullAll()
	}
	must(0, pipeline.Finish())
	pullAll()
	elapsed := cpuTime() - start

	if w.meters > 700 && blackouts != (w.days+2)/5 {
		log.Fatal("the wrong number of blackouts")
	}
	return float64(elapsed.Nanoseconds()) / float64(w.rows())
}

// cpuTime covers every thread, so the garbage collector counts too.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
