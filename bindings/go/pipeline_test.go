package headwater_test

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"headwater.example/headwater"
)

func TestVersionIsTheInstalledOne(t *testing.T) {
	installed := must(exec.Command("pkg-config", "--modversion", "headwater").Output())
	equal(t, headwater.Version()+"\n", string(installed))
}

func TestExplanationOutlivesItsPipeline(t *testing.T) {
	pipeline, source := open(t, readingsTable+`
		CREATE VIEW totals AS SELECT meter, window_time, sum(wh) AS wh
		FROM TUMBLE(readings, ts, INTERVAL '10 seconds') GROUP BY meter, window_time;
		SELECT max(wh) AS peak FROM TUMBLE(totals, window_time, INTERVAL '1 minute') GROUP BY window_start;`)
	must(headwater.Push(source, reading{at(1), 7, 10}, reading{at(2), 7, 20}, reading{at(11), 7, 5}))
	succeed(pipeline.Finish())
	var why *headwater.Explanation
	for result, err := range pipeline.Results() {
		why = must(must(result, err).Why())
	}
	succeed(pipeline.Close())

	equal(t, why.Result.ID.String(), "result:1")
	equal(t, why.Result.Time, at(60).Add(-time.Microsecond))
	equal(t, why.Result.Values(), []any{int64(30)})
	equal(t, ids(why.Inputs), "readings:1 readings:2 readings:3")
	equal(t, why.Inputs[1].Values(), []any{at(2), int64(7), int64(20)})
	parents := map[int64][]*headwater.Row{}
	for _, step := range why.Result.Parents {
		var row total
		succeed(step.Scan(&row))
		parents[row.Wh] = step.Parents
	}
	equal(t, parents, map[int64][]*headwater.Row{30: {&why.Inputs[0], &why.Inputs[1]}, 5: {&why.Inputs[2]}})
}

func TestLeavingALoopLosesNoResult(t *testing.T) {
	pipeline, source := open(t, readingsTable+`SELECT wh FROM readings`)
	must(headwater.Push(source, reading{at(1), 1, 1}, reading{at(2), 1, 2}, reading{at(3), 1, 3}))
	var earlier headwater.Result
	for number := 1; number <= 3; number++ {
		var taken headwater.Result
		for result, err := range pipeline.Results() {
			taken = must(result, err)
			break
		}
		equal(t, ids(must(taken.Why()).Inputs), fmt.Sprint("readings:", number))
		if number > 1 {
			fails(t, errorOf(earlier.Why()), headwater.ErrOutOfOrder, "before the next result")
			equal(t, earlier.Values(), []any{int64(number - 1)})
		}
		earlier = taken
	}
	equal(t, len(all(pipeline.Results())), 0)
}

func TestErrorsCarryCodes(t *testing.T) {
	_, err := headwater.Open("SELECT FROM FROM")
	fails(t, err, headwater.ErrInvalidSQL, "line 1")
	var failure *headwater.Error
	equal(t, errors.As(err, &failure) && failure.Code == headwater.ErrInvalidSQL, true)
	equal(t, errors.Is(err, headwater.ErrIO), false)

	with := func(name string, value any) error {
		return errorOf(headwater.Open(totalsQuery, headwater.With(name, value)))
	}
	fails(t, with("colour", "red"), headwater.ErrUnknownOption, "colour")
	fails(t, with("memory_limit", "plenty"), headwater.ErrInvalidOption, "plenty")
	fails(t, with("memory_limit", -1), headwater.ErrInvalidOption, "-1")
	fails(t, with("memory_limit", []int{1}), headwater.ErrInvalidOption, "[]int")
	fails(t, with("memory_limit", nil), headwater.ErrInvalidOption, "memory_limit")
	pipeline, _ := open(t, totalsQuery, headwater.With("keep_results", false), headwater.With("memory_limit", 1e9))
	fails(t, errorOf(pipeline.OpenSource("nowhere", 0)), headwater.ErrNotFound, "nowhere")
	equal(t, headwater.Code(99).Error(), "headwater: headwater.Code(99)")
}

func TestRejections(t *testing.T) {
	pipeline, source := open(t, totalsQuery)
	succeed(pipeline.SetClock(at(100)))
	must(headwater.Push(source, reading{at(20), 1, 1}, reading{at(17), 1, 1}, reading{at(9000), 1, 1}))
	succeed(source.PushMalformed(nil, "not a number"))

	got := map[string]headwater.Rejection{}
	for _, rejection := range all(pipeline.Rejections()) {
		got[fmt.Sprint(rejection.Reason, rejection.Inputs)] = rejection
	}
	equal(t, len(got), 3)
	late := got["late [readings:2]"]
	equal(t, []any{late.Time, late.Lateness, late.MovedBy.String()}, []any{at(17), 3 * time.Second, "readings:1"})
	equal(t, got["future [readings:3]"].Stream, pipeline.Streams()[0])
	contains(t, got["malformed [readings:4]"].Message, "not a number")
	equal(t, must(pipeline.Stats("readings")).RowsRejected, 3)
}

func TestPartitionsHoldTimeBack(t *testing.T) {
	pipeline, zero := open(t, totalsQuery)
	three := must(pipeline.OpenSource("readings", 3))
	equal(t, must(pipeline.Stats("readings")).Watermark, time.Time{})
	must(headwater.Push(three, reading{at(1), 1, 5}))
	succeed(zero.Advance(at(10)))
	stats := must(pipeline.Stats("readings"))
	equal(t, []any{stats.RowsIn, stats.Watermark, stats.LaggingPartition}, []any{int64(1), at(1), int64(3)})
	oldest, when, err := pipeline.OldestInput("totals")
	equal(t, []any{oldest.String(), when, err}, []any{"readings.3:1", at(1), nil})
	equal(t, scanAll[total](pipeline), nil)

	succeed(three.Idle())
	equal(t, scanAll[total](pipeline), []total{{1, 5}})
	succeed(three.Close())
	succeed(three.Close())
	fails(t, errorOf(headwater.Push(three, reading{at(11), 1, 5})), headwater.ErrClosed)
}

func TestPipelineDescribesItself(t *testing.T) {
	pipeline, _ := open(t, totalsQuery)
	output := pipeline.Streams()[1]
	equal(t, fmt.Sprint(output.Name, " ", output.Kind, output.Columns), "totals output [meter BIGINT wh BIGINT]")
	contains(t, pipeline.Plan(), "totals")
	equal(t, must(pipeline.TableOption("readings", "event_time")), "ts")
	equal(t, must(pipeline.Poll()) < 0, true)
}

func TestPushStopsAtTheMemoryLimit(t *testing.T) {
	pipeline, source := open(t, readingsTable+`SELECT wh FROM readings`, headwater.With("memory_limit", "1MiB"))
	rows := make([]reading, 100_000)
	for i := range rows {
		rows[i] = reading{at(i), 1, int64(i)}
	}
	stops, results := 0, 0
	for rest := rows; len(rest) > 0; {
		taken, err := headwater.Push(source, rest...)
		if rest = rest[taken:]; len(rest) > 0 {
			fails(t, err, headwater.ErrFull)
			stops++
		}
		for _, row := range scanAll[struct{ Wh int }](pipeline) {
			if row.Wh != results || stops > len(rows) {
				t.Fatalf("result %d is %d, after %d stops", results, row.Wh, stops)
			}
			results++
		}
	}
	equal(t, stops > 0, true)
	equal(t, results, len(rows))
}

func TestNoCallPerRow(t *testing.T) {
	pipeline, source := open(t, readingsTable+`SELECT same(wh) AS wh FROM readings`,
		headwater.Scalar("same", func(wh []int64) []int64 { return wh }))
	rows := slices.Repeat([]reading{{At: at(1)}}, 20_000)
	before := runtime.NumCgoCall()
	must(headwater.Push(source, rows...))
	equal(t, len(scanAll[struct{ Wh int }](pipeline)), len(rows))

	tracker := closing(t, must(headwater.OpenTracker()))
	headwater.Release(must(must(headwater.DeclareTable[reading](tracker, "readings", 0)).Input(rows...))...)
	if calls := runtime.NumCgoCall() - before; calls > 200 {
		t.Errorf("%d calls for %d rows", calls, len(rows))
	}
}

func TestCloseWhileOthersPush(t *testing.T) {
	pipeline, _ := open(t, totalsQuery)
	var started, finished sync.WaitGroup
	for partition := range uint32(4) {
		source := must(pipeline.OpenSource("readings", partition+1))
		started.Add(1)
		finished.Add(1)
		go func() {
			defer finished.Done()
			_, err := headwater.Push(source, reading{at(1), 1, 1})
			started.Done()
			for err == nil {
				_, err = headwater.Push(source, reading{at(1), 1, 1})
			}
			fails(t, err, headwater.ErrClosed)
		}()
	}
	started.Wait()
	succeed(pipeline.Close())
	finished.Wait()

	fails(t, pipeline.Finish(), headwater.ErrClosed)
	fails(t, firstError(pipeline.Results()), headwater.ErrClosed)
	fails(t, firstError(pipeline.Rejections()), headwater.ErrClosed)
	fails(t, errorOf(pipeline.Stats("readings")), headwater.ErrClosed)
}

func TestForgottenPipelineIsFreed(t *testing.T) {
	feed, reader := watched(t)
	func() {
		var pipeline *headwater.Pipeline
		pipeline = must(headwater.Open(readingsTable+`SELECT f(wh) FROM readings`, headwater.WithFeed(feed),
			headwater.Scalar("f", func(wh []int64) []int64 { runtime.KeepAlive(pipeline); return wh })))
		must(headwater.Push(must(pipeline.OpenSource("readings", 0)), reading{at(1), 1, 1}))
	}()
	collectGarbageUntilCleanup(t)
	fails(t, firstError(reader.Events(withDeadline(t))), headwater.ErrIO, "freed")
}

func TestTheDialectIsAnOption(t *testing.T) {
	const query = "CREATE TABLE readings (ts TIMESTAMP(3), wh BIGINT, WATERMARK FOR ts AS ts);" +
		"SELECT `wh` / 2 AS wh FROM readings"
	pipeline, source := open(t, query, headwater.With("dialect", "flink"))
	must(headwater.Push(source, reading{At: at(1), Wh: 8}))
	equal(t, scanAll[struct{ Wh int64 }](pipeline), []struct{ Wh int64 }{{4}})
	fails(t, errorOf(headwater.Open(query, headwater.With("dialect", "oracle"))),
		headwater.ErrInvalidArgument, "headwater or flink")
}
