package headwater

// #include <headwater.h>
import "C"

import (
	"math"
	"runtime"
	"time"
	"unsafe"
)

// Journal looks results and inputs up in a journal's directory. Each call sees all that has been
// written so far. An id is text, such as "alerts:7"; one that is not there is [ErrNotFound].
type Journal struct {
	c           resource[*C.headwater_journal]
	streamCache streamCache
}

// OpenJournal opens a directory that [Feed.Journal] wrote or is writing. With("run", id) picks one
// run; otherwise ids are looked for in every run, and other calls take the latest.
func OpenJournal(directory string, options ...Option) (*Journal, error) {
	journal := new(Journal)
	return orNil(journal, journal.c.open(options, func(set *C.headwater_options, made **C.headwater_journal) error {
		return check(C.headwater_journal_open(cText(directory), set, made))
	}, func(c *C.headwater_journal) { C.headwater_journal_free(c) }))
}

// Close frees the journal. Its cursors go on working.
func (j *Journal) Close() error { return j.c.close() }

// RunState says whether a run can still grow.
type RunState uint32

// The states of a [Run].
const (
	RunWriting RunState = C.HEADWATER_RUN_WRITING
	RunEnded   RunState = C.HEADWATER_RUN_ENDED
	RunStopped RunState = C.HEADWATER_RUN_STOPPED // its writer went without an end
)

func (s RunState) String() string { return nameOf(s, "", "writing", "ended", "stopped") }

// Run is what a journal still has of one run.
type Run struct {
	_ keyed

	ID                  string
	State               RunState
	ResultCount         uint64
	FirstTime, LastTime time.Time // of its results; zero if it has none
}

// Runs gives the runs, oldest first.
func (j *Journal) Runs() (runs []Run, err error) {
	err = j.c.exclusive(func(c *C.headwater_journal) error {
		var borrowed *C.headwater_run
		var count C.size_t
		if err := check(C.headwater_journal_runs(c, &borrowed, &count)); err != nil {
			return err
		}
		for _, run := range unsafe.Slice(borrowed, count) {
			runs = append(runs, Run{
				ID: goText(run.id), State: RunState(run.state), ResultCount: uint64(run.result_count),
				FirstTime: timeOf(run.first_time), LastTime: timeOf(run.last_time),
			})
		}
		return nil
	})
	return runs, err
}

// Query is SQL that has been in force in a run.
type Query struct {
	_ keyed

	SQL, Dialect string
	Since        time.Time // the watermark at which it replaced the one before, else zero
}

func queryOf(from C.headwater_query) Query {
	return Query{SQL: goText(from.sql), Dialect: goText(from.dialect), Since: timeOf(from.since)}
}

// Queries gives the one query that gave a result, or if that is "", all of the run's, oldest first.
// A tracker's run has none.
func (j *Journal) Queries(result string) (queries []Query, err error) {
	err = j.c.exclusive(func(c *C.headwater_journal) error {
		var borrowed *C.headwater_query
		var count C.size_t
		if err := check(C.headwater_journal_queries(c, cText(result), &borrowed, &count)); err != nil {
			return err
		}
		queries = copyEach(borrowed, count, queryOf)
		return nil
	})
	return queries, err
}

// Why explains a result.
func (j *Journal) Why(result string) (why *Explanation, err error) {
	err = j.c.exclusive(func(c *C.headwater_journal) error {
		why, err = j.streamCache.explain(func(made **C.headwater_explanation) *C.headwater_error {
			return C.headwater_journal_why(c, cText(result), made)
		})
		return err
	})
	return why, err
}

// Results finds the results of one output, or of all if it is "", whose times are at or after
// `from` and before `to`. A zero time is no bound.
func (j *Journal) Results(output string, from, to time.Time) (*Cursor, error) {
	bounds, err := boundsOf(from, to)
	if err != nil {
		return nil, err
	}
	var made *C.headwater_cursor
	err = j.c.exclusive(func(c *C.headwater_journal) error {
		return check(C.headwater_journal_results(c, cText(output), bounds[0], bounds[1], &made))
	})
	if err != nil {
		return nil, err
	}
	return newCursor(made), nil
}

func boundsOf(from, to time.Time) ([2]C.int64_t, error) {
	bounds := [2]C.int64_t{math.MinInt64, math.MaxInt64}
	for i, bound := range []time.Time{from, to} {
		timestamp, err := timestampOf(bound)
		if err != nil {
			return bounds, err
		}
		if !bound.IsZero() {
			bounds[i] = timestamp
		}
	}
	return bounds, nil
}

// Impact is an input as a journal has it.
type Impact struct {
	_ keyed

	Input     Row
	Run       string
	IsLive    bool // it has not expired, so it may cause more if its run goes on
	IsPartial bool // it is older than what retention has kept, so it may have caused more
}

// Impact finds an input, and the results that it caused.
func (j *Journal) Impact(input string) (Impact, *Cursor, error) {
	var borrowed *C.headwater_impact
	var made *C.headwater_cursor
	err := j.c.exclusive(func(c *C.headwater_journal) error {
		return check(C.headwater_journal_impact(c, cText(input), &borrowed, &made))
	})
	if err != nil {
		return Impact{}, nil, err
	}
	impact := Impact{
		Input: j.streamCache.copier().rows(borrowed.input, 1)[0], Run: goText(borrowed.run),
		IsLive: borrowed.is_live != 0, IsPartial: borrowed.is_partial != 0,
	}
	return impact, newCursor(made), nil
}

// ImpactWhere finds the results that any input of the table which passes a SQL condition caused. It
// needs no recording, and takes the functions that the condition calls.
func (j *Journal) ImpactWhere(table, condition string, options ...Option) (*Cursor, error) {
	var made *C.headwater_cursor
	functions := new(functionSet)
	err := j.c.exclusiveWith(options, functions, func(c *C.headwater_journal, set *C.headwater_options) *C.headwater_error {
		return C.headwater_journal_impact_where(c, cText(table), cText(condition), set, &made)
	})
	if err != nil {
		return nil, err
	}
	cursor := newCursor(made)
	cursor.functions, functions.caller = functions, &cursor.c
	return cursor, nil
}

// Live tells for each input whether it has caused a result and has not expired.
func (j *Journal) Live(inputs ...ID) ([]bool, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	tables, ids := map[string]*C.headwater_stream{}, make([]C.headwater_id, len(inputs))
	for i, input := range inputs {
		table := tables[input.Stream]
		if table == nil {
			table = &C.headwater_stream{name: pinnedText(&pinner, input.Stream), kind: C.HEADWATER_TABLE}
			pinner.Pin(table)
			tables[input.Stream] = table
		}
		ids[i] = C.headwater_id{stream: table, number: C.uint64_t(input.Number), partition: C.uint32_t(input.Partition)}
	}
	live := make([]bool, len(inputs))
	err := j.c.exclusive(func(c *C.headwater_journal) error {
		return check(C.headwater_journal_live(c, first(ids), C.size_t(len(ids)), (*C.uint8_t)(unsafe.Pointer(first(live)))))
	})
	if err != nil {
		return nil, err
	}
	return live, nil
}
