// Interop is Go's part in tests/system/interop. `write DIR` runs query.sql over readings.csv, both in the
// current directory, into a journal. `read DIR` prints a journal's graph.
package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"headwater.example/headwater"
)

type reading struct {
	Ts        time.Time
	Meter, Wh int64
}

func main() {
	switch {
	case len(os.Args) == 3 && os.Args[1] == "write":
		write(os.Args[2])
	case len(os.Args) == 3 && os.Args[1] == "read":
		read(os.Args[2])
	default:
		log.Fatal("usage: interop write|read DIR")
	}
}

func write(directory string) {
	feed := must(headwater.NewFeed())
	defer feed.Close()
	must(feed.Journal(directory))
	pipeline := must(headwater.Open(string(must(os.ReadFile("query.sql"))), headwater.WithFeed(feed)))
	defer pipeline.Close()
	source := must(pipeline.OpenSource("readings", 0))

	file := must(os.Open("readings.csv"))
	defer file.Close()
	for _, record := range must(csv.NewReader(file).ReadAll())[1:] {
		cell := func(i int) int64 { return must(strconv.ParseInt(record[i], 10, 64)) }
		must(headwater.Push(source, reading{time.Unix(cell(0), 0), cell(1), cell(2)}))
	}
	must(0, pipeline.Finish())
	must(0, feed.Drain(context.Background()))
}

func read(directory string) {
	reader := must(headwater.OpenReader(directory))
	defer reader.Close()
	for event, err := range reader.Events(context.Background()) {
		switch must(event, err).Kind {
		case headwater.EventInputs:
			for _, row := range event.Rows {
				var input reading
				must(0, row.Scan(&input))
				fmt.Println("input", row.ID, input.Ts.UnixMicro(), input.Meter, input.Wh)
			}
		case headwater.EventResult:
			fmt.Print("result ", event.Explanation.Result.ID, " ", event.Explanation.Result.Time.UnixMicro())
			for _, input := range event.Explanation.Inputs {
				fmt.Print(" ", input.ID)
			}
			fmt.Println()
		case headwater.EventExpired:
			for _, row := range event.Rows {
				fmt.Println("expired", row.ID)
			}
		case headwater.EventEnd:
			fmt.Println("end")
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
