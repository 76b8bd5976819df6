package headwater_test

import (
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"headwater.example/headwater"
)

func TestOneRowAtATimeIsTheSameAsMany(t *testing.T) {
	long := strings.Repeat("x", 70_000)
	rows := []thing{
		{nil, stamped{at(1)}, pointer("naïve"), pointer(true), pointer[int16](-3), pointer[float32](1.5), &[]byte{0, 255}},
		{stamped: stamped{at(2)}},
		{nil, stamped{at(3)}, &long, pointer(false), pointer[int16](0), pointer[float32](0), &[]byte{}},
		{nil, stamped{at(4)}, pointer(""), pointer(false), nil, nil, &[]byte{7}},
	}
	pipeline, source := open(t, everyTypeQuery)
	for _, row := range rows {
		equal(t, must(headwater.Push(source, row)), 1)
	}
	equal(t, scanAll[thing](pipeline), rows)
	succeed(source.Close())
	fails(t, errorOf(headwater.Push(source, rows[0])), headwater.ErrClosed)
}

func TestOneRowNeedsNoAllocation(t *testing.T) {
	type named struct {
		Ts    time.Time
		Meter string
	}
	_, source := open(t, `CREATE TABLE t (ts TIMESTAMP, meter TEXT) WITH (event_time = 'ts');
		SELECT count(*) FROM TUMBLE(t, ts, INTERVAL '1 day') GROUP BY window_end`)
	equal(t, testing.AllocsPerRun(100, func() { must(headwater.Push(source, named{at(1), "a"})) }), 0)
}

func TestOneRowIsNotTakenWhenFull(t *testing.T) {
	pipeline, source := open(t, readingsTable+`SELECT wh FROM readings`, headwater.With("memory_limit", "1MiB"))
	pushed := 0
	for {
		taken, err := headwater.Push(source, reading{at(1), 1, 1})
		if pushed += taken; errors.Is(err, headwater.ErrFull) {
			break
		}
		succeed(err)
	}
	equal(t, len(all(pipeline.Results())), pushed)
	equal(t, must(headwater.Push(source, reading{at(1), 1, 1})), 1)
}

func TestZeroTimeIsNoEventTime(t *testing.T) {
	pipeline, source := open(t, `CREATE TABLE t (ts TIMESTAMP, paid TIMESTAMP) WITH (event_time = 'ts');
		SELECT * FROM t`)
	type bill struct{ Ts, Paid time.Time }
	must(headwater.Push(source, bill{}))
	must(headwater.Push(source, bill{}, bill{Ts: at(1)}))
	times := headwater.Column{Values: []time.Time{{}}}
	must(source.PushBatch(headwater.Batch{Columns: []headwater.Column{times, times}}))
	var rejected []string
	for _, rejection := range all(pipeline.Rejections()) {
		rejected = append(rejected, fmt.Sprint(rejection.Reason, rejection.Inputs))
	}
	equal(t, rejected, []string{"malformed [t:1]", "malformed [t:2]", "malformed [t:4]"})
	equal(t, scanAll[bill](pipeline), []bill{{Ts: at(1)}})

	tracker := closing(t, must(headwater.OpenTracker()))
	totals := must(headwater.DeclareOutput[total](tracker, "totals"))
	fails(t, errorOf(totals.Emit(headwater.Derived[total]{})), headwater.ErrInvalidArgument, "zero time.Time")
	table := must(headwater.DeclareTable[reading](tracker, "readings", 0))
	fails(t, errorOf(table.Input(reading{})), headwater.ErrInvalidArgument, "NULL")
}

func TestNullTypesOfDatabaseSQL(t *testing.T) {
	type nullable struct {
		Ts      sql.NullTime
		Flag    sql.NullBool
		MeterID sql.NullInt32
		Ratio   sql.NullFloat64
		Name    sql.NullString
		Blob    sql.Null[[]byte]
	}
	when := sql.NullTime{Time: at(1), Valid: true}
	rows := []nullable{{
		when, sql.NullBool{Valid: true}, sql.NullInt32{Int32: -7, Valid: true}, sql.NullFloat64{Float64: 0.5, Valid: true},
		sql.NullString{String: "a", Valid: true}, sql.Null[[]byte]{V: []byte{1}, Valid: true},
	}, {Ts: when}}
	pipeline, source := open(t, everyTypeQuery)
	must(headwater.Push(source, rows...))
	must(headwater.Push(source, rows[0]))
	must(headwater.Push(source, rows[1]))
	var reused nullable
	results := all(pipeline.Results())
	equal(t, len(results), 4)
	for i, result := range results {
		succeed(result.Scan(&reused))
		equal(t, reused, rows[i%2])
	}
}

func TestOneNumberedRowOfEveryType(t *testing.T) {
	type message struct {
		thing
		Offset uint64 `headwater:",number"`
	}
	rows := []message{
		{thing{nil, stamped{at(1)}, pointer("a"), pointer(true), pointer[int16](-3), pointer[float32](1.5), &[]byte{0, 255}}, 41},
		{thing{stamped: stamped{at(2)}}, 7},
	}
	pipeline, source := open(t, everyTypeQuery)
	for _, row := range rows {
		must(headwater.Push(source, row))
		var got message
		for result, err := range pipeline.Results() {
			succeed(must(must(result, err).Why()).Inputs[0].Scan(&got))
		}
		equal(t, got, row)
	}
}

func TestOwnedColumnsAreKeptUntilReleased(t *testing.T) {
	const rows = 2000
	pipeline, source := open(t, totalsQuery)
	released := make(chan error, 3)
	release := func() { released <- errorOf(pipeline.Stats("nothing")) } // it may use the pipeline
	batch := func() headwater.Batch {
		wh := slices.Repeat([]int64{3}, rows)
		return headwater.Batch{Columns: []headwater.Column{
			{Values: make([]headwater.Timestamp, rows)}, {Values: make([]int32, rows)}, {Values: wh},
		}}
	}
	equal(t, must(source.PushOwned(batch(), release)), rows)
	equal(t, must(source.PushOwned(batch(), nil)), rows)
	equal(t, must(headwater.Push(source, slices.Repeat([]reading{{at(0), 0, 3}}, rows)...)), rows)
	runtime.GC()
	must(headwater.Push(source, slices.Repeat([]reading{{at(0), 0, 5}}, rows)...))
	succeed(source.Close())

	var sum int64
	for result, err := range pipeline.Results() {
		for _, input := range must(must(result, err).Why()).Inputs {
			sum += must(input.Get("wh")).(int64)
		}
	}
	equal(t, sum, (3+3+3+5)*rows)

	fails(t, errorOf(source.PushOwned(batch(), release)), headwater.ErrClosed)
	fails(t, errorOf(source.PushOwned(headwater.Batch{}, release)), headwater.ErrInvalidArgument)
	succeed(pipeline.Close())
	for range 3 {
		select {
		case <-released:
		case <-withDeadline(t).Done():
			t.Fatal("a batch was never released")
		}
	}
}

func TestAGeneratedColumnMayBeLeftOut(t *testing.T) {
	type bare struct{ N int64 }
	type full struct {
		Ts time.Time
		N  int64
	}
	pipeline, source := open(t, `
		CREATE TABLE t (ts TIMESTAMP GENERATED ALWAYS AS (to_timestamp(n)) STORED, n BIGINT)
		WITH (event_time = 'ts'); SELECT ts, n FROM t`)
	must(headwater.Push(source, bare{1}))
	must(headwater.Push(source, bare{2}, bare{3}))
	must(headwater.Push(source, full{at(99), 4}))
	must(source.PushBatch(headwater.Batch{Columns: []headwater.Column{{Values: []int64{5}}}}))
	must(source.PushOwned(headwater.Batch{Columns: []headwater.Column{{}, {Values: []int64{6}}}}, nil))
	equal(t, scanAll[full](pipeline), []full{{at(1), 1}, {at(2), 2}, {at(3), 3}, {at(4), 4}, {at(5), 5}, {at(6), 6}})
}

func TestAZeroEventTimeAfterAGeneratedColumnIsRejected(t *testing.T) {
	pipeline, source := open(t, `
		CREATE TABLE t (twice BIGINT GENERATED ALWAYS AS (2 * wh) STORED, ts TIMESTAMP, wh BIGINT)
		WITH (event_time = 'ts'); SELECT twice AS wh FROM t`)
	must(headwater.Push(source, reading{Wh: 1}, reading{At: at(1), Wh: 2}))
	equal(t, len(all(pipeline.Rejections())), 1)
	equal(t, scanAll[struct{ Wh int64 }](pipeline), []struct{ Wh int64 }{{4}})
}
