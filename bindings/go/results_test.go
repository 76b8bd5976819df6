package headwater_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"headwater.example/headwater"
)

func TestGetGivesACellByName(t *testing.T) {
	pipeline, source := open(t, readingsTable+`SELECT wh, nullif(meter, 1) AS meter FROM readings`)
	must(headwater.Push(source, reading{at(1), 1, 30}))
	row := all(pipeline.Results())[0]
	equal(t, []any{must(row.Get("wh")), must(row.Get("meter"))}, []any{int64(30), nil})
	fails(t, errorOf(row.Get("kwh")), headwater.ErrNotFound, "no column kwh")
	fails(t, errorOf(headwater.Row{}.Get("wh")), headwater.ErrInvalidArgument)
}

func TestJSONOfAnExplanationHasItsCells(t *testing.T) {
	pipeline, source := open(t, everyTypeQuery)
	must(headwater.Push(source, thing{stamped: stamped{at(1)}, Name: pointer("a"), Ratio: pointer(float32(math.Inf(-1)))}))
	var why *headwater.Explanation
	for result, err := range pipeline.Results() {
		why = must(must(result, err).Why())
	}
	type row struct {
		ID     headwater.ID
		Values map[string]any
	}
	var got struct {
		Result row
		Inputs []row
	}
	succeed(json.Unmarshal(must(json.Marshal(why)), &got))
	cells := map[string]any{
		"ts": "1970-01-01T00:00:01Z", "name": "a", "ratio": "-Infinity", "flag": nil, "meter_id": nil, "blob": nil,
	}
	equal(t, got.Result, row{why.Result.ID, cells})
	equal(t, got.Inputs, []row{{why.Inputs[0].ID, cells}})
}

// explainInParallel makes every loop ask why only after another has taken a later result.
func explainInParallel(t *testing.T, results func() iter.Seq2[headwater.Result, error], count int) {
	var explained atomic.Int64
	explain := func(result headwater.Result) {
		why, err := result.Why()
		if err != nil {
			t.Error(err)
			return
		}
		equal(t, ids(why.Inputs), fmt.Sprint("readings:", result.ID.Number))
		explained.Add(1)
	}
	for first, err := range results() {
		var others sync.WaitGroup
		for range 3 {
			others.Add(1)
			go func() {
				defer others.Done()
				for result, err := range results() {
					explain(must(result, err))
				}
			}()
		}
		others.Wait()
		explain(must(first, err))
	}
	equal(t, explained.Load(), int64(count))
}

func TestLoopsInSeveralGoroutinesCanAskWhy(t *testing.T) {
	const count = 300
	directory := t.TempDir()
	feed := closing(t, must(headwater.NewFeed()))
	must(feed.Journal(directory))
	pipeline, source := open(t, readingsTable+`SELECT wh FROM readings`, headwater.WithFeed(feed))
	for second := range count {
		must(headwater.Push(source, reading{at(second), 1, 1}))
	}
	succeed(pipeline.Finish())
	explainInParallel(t, pipeline.Results, count)

	succeed(feed.Drain(withDeadline(t)))
	journal := closing(t, must(headwater.OpenJournal(directory)))
	explainInParallel(t, closing(t, must(journal.Results("", time.Time{}, time.Time{}))).Results, count)
}
