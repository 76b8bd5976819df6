package headwater_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"headwater.example/headwater"
)

const everyTypeQuery = `
CREATE TABLE things (ts TIMESTAMP, flag BOOLEAN, meter_id BIGINT, ratio DOUBLE PRECISION, name TEXT, blob BYTEA)
WITH (event_time = 'ts');
SELECT * FROM things;`

type stamped struct {
	When time.Time `headwater:"ts"`
}

type thing struct {
	Skipped chan int `headwater:"-"`
	stamped
	Name    *string
	Flag    *bool
	MeterID *int16
	Ratio   *float32
	Blob    *[]byte
}

func pointer[T any](value T) *T { return &value }

func TestEveryTypeAndNullRoundTrips(t *testing.T) {
	rows := []thing{
		{stamped: stamped{at(-5)}},
		{nil, stamped{at(1)}, pointer("naïve\x00"), pointer(true), pointer[int16](-3), pointer[float32](1.5), &[]byte{0, 255}},
		{nil, stamped{at(2)}, pointer(""), pointer(false), pointer[int16](0), pointer[float32](0), &[]byte{}},
		{stamped: stamped{at(3)}},
	}
	pipeline, source := open(t, everyTypeQuery)
	equal(t, must(headwater.Push(source, rows...)), len(rows))
	equal(t, must(headwater.Push[thing](source)), 0)
	var results, inputs []thing
	for result, err := range pipeline.Results() {
		var fromResult, fromInput thing
		succeed(must(result, err).Scan(&fromResult))
		succeed(must(result.Why()).Inputs[0].Scan(&fromInput))
		results, inputs = append(results, fromResult), append(inputs, fromInput)
	}
	equal(t, results, rows)
	equal(t, inputs, rows)
}

func TestColumnsOfEveryType(t *testing.T) {
	// The cells share an allocation with pointers, which cgo must not take for C's business.
	holder := &struct {
		other   *int
		meters  [2]int64
		numbers [2]uint64
	}{new(int), [2]int64{math.MinInt64, 0}, [2]uint64{0, math.MaxUint64}}
	second := []bool{false, true}
	pipeline, source := open(t, everyTypeQuery)
	equal(t, must(source.PushBatch(headwater.Batch{Numbers: holder.numbers[:], Columns: []headwater.Column{
		{Values: []headwater.Timestamp{1_000_000, 2_000_000}},
		{Values: []bool{true, false}},
		{Values: holder.meters[:], Nulls: second},
		{Values: []float64{math.Inf(1), 0.25}},
		{Values: []string{"a", "\xff"}, Nulls: second},
		{Values: [][]byte{{1}, nil}},
	}})), 2)
	got := map[string][]any{}
	for result, err := range pipeline.Results() {
		got[ids(must(must(result, err).Why()).Inputs)] = result.Values()
	}
	equal(t, got, map[string][]any{
		"things:0":                    {at(1), true, int64(math.MinInt64), math.Inf(1), "a", []byte{1}},
		"things:18446744073709551615": {at(2), false, nil, 0.25, nil, []byte{}},
	})
}

func TestStructGivesTheRowNumber(t *testing.T) {
	type message struct {
		reading
		Offset uint64 `headwater:",number"`
	}
	sent := message{reading{at(1), 2, 3}, 41}
	pipeline, source := open(t, readingsTable+`SELECT wh FROM readings`)
	must(headwater.Push(source, sent))
	var got message
	for result, err := range pipeline.Results() {
		succeed(must(must(result, err).Why()).Inputs[0].Scan(&got))
	}
	equal(t, got, sent)
}

func TestRowsThatDoNotFitAreRefused(t *testing.T) {
	pipeline, source := open(t, totalsQuery)
	times, one := headwater.Column{Values: []time.Time{at(1)}}, headwater.Column{Values: []int{1}}
	columns := func(columns ...headwater.Column) error {
		return errorOf(source.PushBatch(headwater.Batch{Columns: columns}))
	}
	type extended[T any] struct {
		stamped
		Meter int
		Wh    T
	}
	for message, err := range map[string]error{
		"must be a struct":                errorOf(headwater.Push(source, &reading{})),
		"no field for column ts":          errorOf(headwater.Push(source, total{})),
		"column wh: it is BIGINT":         errorOf(headwater.Push(source, extended[string]{})),
		"no SQL type holds a []int":       errorOf(headwater.Push(source, extended[[]int]{})),
		"too large for BIGINT":            errorOf(headwater.Push(source, extended[uint64]{Wh: 1 << 63})),
		"out of range":                    errorOf(headwater.Push(source, reading{At: time.Unix(1<<50, 0)})),
		"two fields for column wh":        errorOf(headwater.Push(source, struct{ Wh, WH int }{})),
		"3 columns, but 2":                columns(times, one),
		"column ts: it is TIMESTAMP":      columns(one, one, one),
		"not a slice":                     columns(times, one, headwater.Column{}),
		"0 values, but the first has 1":   columns(times, one, headwater.Column{Values: []int{}}),
		"it has 1 values, but 2 null fla": columns(times, one, headwater.Column{Values: []int{1}, Nulls: make([]bool, 2)}),
		"1 rows, but 0 numbers": errorOf(source.PushBatch(
			headwater.Batch{Columns: []headwater.Column{times, one, one}, Numbers: []uint64{}})),
	} {
		fails(t, err, headwater.ErrInvalidArgument, message)
	}
	equal(t, must(pipeline.Stats("readings")).RowsIn, 0)
}

func TestScanRefusesWhatWouldBeLost(t *testing.T) {
	pipeline, source := open(t, readingsTable+`SELECT wh, nullif(meter, 1) AS meter FROM readings`)
	must(headwater.Push(source, reading{at(1), 1, -300}))
	row := all(pipeline.Results())[0]
	for message, into := range map[string]any{
		"-300 does not fit in int8":   &struct{ Wh int8 }{},
		"-300 does not fit in uint64": &struct{ Wh uint64 }{},
		"column meter: it is NULL":    &total{},
		"no column kwh":               &struct{ Kwh int }{},
		"float64 is DOUBLE":           &struct{ Wh float64 }{},
		"needs a pointer":             total{},
		"must be a struct":            new(int),
	} {
		fails(t, row.Scan(into), headwater.ErrInvalidArgument, message)
	}
}

func TestInvalidTextIsRejectedAlone(t *testing.T) {
	pipeline, source := open(t, everyTypeQuery)
	must(headwater.Push(source, thing{stamped: stamped{at(1)}, Name: pointer("\xff")},
		thing{stamped: stamped{at(1)}, Name: pointer("fine")}))
	rejection := all(pipeline.Rejections())[0]
	equal(t, fmt.Sprint(rejection.Reason, rejection.Inputs), "malformed [things:1]")
	equal(t, scanAll[struct{ Name string }](pipeline), []struct{ Name string }{{"fine"}})
}
