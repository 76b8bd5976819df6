package headwater

// #include <headwater.h>
import "C"

import (
	"iter"
	"time"
)

// Comparison is a recording on its way through its own query and another. It may outlive its
// [Journal].
type Comparison struct {
	c           resource[*C.headwater_comparison]
	streamCache streamCache
	functions   functionSet
	note        string
}

// Difference is a result that only one of two queries gives.
type Difference struct {
	_ keyed

	IsAdded     bool // it is the new query that gives it
	Explanation *Explanation
}

// WhatIf replays the recording through its own query and `sql`, and compares the results whose times
// are at or after `from` and before `to`. A zero time is no bound. It takes the functions of both
// queries, and the option dialect, if that is not the run's.
func (j *Journal) WhatIf(sql string, from, to time.Time, options ...Option) (*Comparison, error) {
	bounds, err := boundsOf(from, to)
	if err != nil {
		return nil, err
	}
	comparison := new(Comparison)
	var made *C.headwater_comparison
	var note C.headwater_text
	err = j.c.exclusiveWith(options, &comparison.functions, func(c *C.headwater_journal, set *C.headwater_options) *C.headwater_error {
		return C.headwater_journal_what_if(c, cText(sql), bounds[0], bounds[1], set, &note, &made)
	})
	if err != nil {
		return nil, err
	}
	comparison.note, comparison.functions.caller = goText(note), &comparison.c
	comparison.c.own(made, func(c *C.headwater_comparison) { C.headwater_comparison_free(c) })
	return comparison, nil
}

// Close frees the comparison.
func (r *Comparison) Close() error { return r.c.close() }

// Note says so, for people, if the comparison must start later than the run did. Otherwise it is "".
func (r *Comparison) Note() string { return r.note }

// Differences yields those not yet taken, in order of time. After an error it can only be closed.
func (r *Comparison) Differences() iter.Seq2[Difference, error] {
	return sequence(func() (next Difference, ok bool, err error) {
		var isAdded C.uint8_t
		err = r.c.exclusive(func(c *C.headwater_comparison) error {
			next.Explanation, err = r.streamCache.explain(func(made **C.headwater_explanation) *C.headwater_error {
				return C.headwater_comparison_next(c, &isAdded, made)
			})
			return err
		})
		next.IsAdded = isAdded != 0
		return next, next.Explanation != nil, err
	}, nil)
}

// Text is like [Explanation.Text].
func (d Difference) Text(options ...Option) (string, error) { return printed(d.print, options...) }

// JSON is like [Explanation.JSON].
func (d Difference) JSON() (string, error) { return printed(d.print, asJSON) }

func (d Difference) print(printer *C.headwater_printer) error {
	if d.Explanation == nil {
		return invalid("the difference has no explanation")
	}
	var isAdded C.uint8_t
	if d.IsAdded {
		isAdded = 1
	}
	return d.Explanation.lend(func(lent *C.headwater_explanation) *C.headwater_error {
		return C.headwater_print_difference(printer, isAdded, lent)
	})
}
