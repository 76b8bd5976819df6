package headwater_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"headwater.example/headwater"
)

type sparseReading struct {
	Ts        time.Time
	Meter, Wh *int64
}

func sparse(meter, wh int64) sparseReading {
	row := sparseReading{at(1), &meter, &wh}
	if wh < 0 {
		row.Wh = nil
	}
	return row
}

func valuesOf(pipeline *headwater.Pipeline) string {
	var rows []string
	for _, result := range all(pipeline.Results()) {
		rows = append(rows, fmt.Sprint(result.Values()))
	}
	slices.Sort(rows)
	return strings.Join(rows, " ")
}

func TestScalarGetsWholeColumns(t *testing.T) {
	var lengths []int
	label := func(meters []int, wh []int64) (labels []string) {
		lengths = append(lengths, len(meters))
		for i := range meters {
			labels = append(labels, fmt.Sprintf("%d/%d", meters[i], wh[i]))
		}
		return labels
	}
	isMissing := func(labels []*string) (missing []bool) {
		for _, label := range labels {
			missing = append(missing, label == nil)
		}
		return missing
	}
	pipeline, source := open(t,
		readingsTable+`SELECT name, is_missing(name) FROM (SELECT label(meter, wh) AS name FROM readings) AS named`,
		headwater.Scalar("label", label), headwater.Scalar("is_missing", isMissing))
	must(headwater.Push(source, sparse(1, 10), sparse(2, -1), sparse(3, 30)))
	must(headwater.Push(source, sparse(4, -1)))
	equal(t, valuesOf(pipeline), "[1/10 false] [3/30 false] [<nil> true] [<nil> true]")
	equal(t, slices.Compact(lengths), []int{2})
}

func TestAggregateGetsItsGroup(t *testing.T) {
	median := func(wh []int64) (float64, error) {
		slices.Sort(wh)
		return float64(wh[(len(wh)-1)/2]+wh[len(wh)/2]) / 2, nil
	}
	gaps := func(wh []*int64) *int {
		if count := len(wh) - len(slices.DeleteFunc(wh, func(v *int64) bool { return v == nil })); count > 0 {
			return &count
		}
		return nil
	}
	pipeline, source := open(t, readingsTable+`SELECT meter, median(wh), gaps(wh)
		FROM TUMBLE(readings, ts, INTERVAL '10 seconds') GROUP BY meter, window_start`,
		headwater.Aggregate("median", median), headwater.Aggregate("gaps", gaps))
	must(headwater.Push(source, sparse(1, 9), sparse(2, -1), sparse(1, -1), sparse(1, 2), sparse(3, 4)))
	succeed(pipeline.Finish())
	equal(t, valuesOf(pipeline), "[1 5.5 1] [2 <nil> 1] [3 4 <nil>]")
}

func TestFailingFunctionRejectsOnlyItsRows(t *testing.T) {
	var pipeline *headwater.Pipeline
	for message, misbehave := range map[string]func() ([]int64, error){
		"unlucky":                   func() ([]int64, error) { return nil, errors.New("unlucky") },
		"panic: boom":               func() ([]int64, error) { panic("boom") },
		"nil pointer":               func() ([]int64, error) { return *(*[]int64)(nil), nil },
		"returned 0 values":         func() ([]int64, error) { return nil, nil },
		"must not use the pipeline": func() ([]int64, error) { return nil, pipeline.Finish() },
		"that is calling it":        func() ([]int64, error) { return nil, pipeline.Close() },
	} {
		var source *headwater.Source
		pipeline, source = open(t, readingsTable+`SELECT f(wh) FROM readings`,
			headwater.Scalar("f", func(wh []int64) ([]int64, error) {
				if slices.Contains(wh, 13) {
					return misbehave()
				}
				return wh, nil
			}))
		must(headwater.Push(source, sparse(1, 12), sparse(1, 13), sparse(1, 14)))
		must(headwater.Push(source, sparse(1, 15)))
		equal(t, valuesOf(pipeline), "[12] [14] [15]")
		rejections := all(pipeline.Rejections())
		equal(t, len(rejections), 1)
		equal(t, fmt.Sprint(rejections[0].Reason, rejections[0].Inputs), "error [readings:2]")
		contains(t, rejections[0].Message, message)
	}
}

func TestPanickingAggregateRejectsItsGroup(t *testing.T) {
	pipeline, source := open(t, readingsTable+`SELECT second(wh)
		FROM TUMBLE(readings, ts, INTERVAL '10 seconds') GROUP BY meter, window_start`,
		headwater.Aggregate("second", func(wh []int64) int64 { return wh[1] }))
	must(headwater.Push(source, sparse(1, 5), sparse(2, 6), sparse(1, 5)))
	succeed(pipeline.Finish())
	equal(t, valuesOf(pipeline), "[5]")
	equal(t, fmt.Sprint(all(pipeline.Rejections())[0].Inputs), "[readings:2]")
}

func TestGoexitInAFunctionClosesThePipeline(t *testing.T) {
	pipeline, source := open(t, readingsTable+`SELECT f(wh) FROM readings`,
		headwater.Scalar("f", func(wh []int64) []int64 { runtime.Goexit(); return wh }))
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		must(headwater.Push(source, sparse(1, 1)))
	}()
	<-exited
	fails(t, pipeline.Finish(), headwater.ErrClosed)
}

func TestBadSignaturesAreRefused(t *testing.T) {
	for message, closure := range map[string]any{
		"must be a func":         nil,
		"one or more slices":     func() []int { return nil },
		"int must be a slice":    func(int) []int { return nil },
		"string must be a slice": func([]int) string { return "" },
		"at most an error":       func([]int) ([]int, bool) { return nil, false },
		"no SQL type":            func([]complex64) []int { return nil },
	} {
		_, err := headwater.Open(totalsQuery, headwater.Scalar("f", closure))
		fails(t, err, headwater.ErrInvalidArgument, "function f", message)
	}
	_, err := headwater.OpenTracker(headwater.Scalar("f", slices.Clone[[]int]))
	fails(t, err, headwater.ErrUnknownOption, "only a pipeline")
}
