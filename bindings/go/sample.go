package headwater

// #include <headwater.h>
import "C"

import "time"

// Sample is some cells of one column, with their rows' times, in no order.
type Sample struct {
	_ keyed

	Times  []time.Time
	Values []float64
	Total  uint64 // how many there were to choose from
}

// Sample draws an even sample of the finite numbers in a column, from the recorded rows whose times
// are at or after `from` and before `to`. A zero time is no bound. It takes the query's functions,
// and the option rows, the most to give; 1000 by default.
func (j *Journal) Sample(table, column string, from, to time.Time, options ...Option) (Sample, error) {
	bounds, err := boundsOf(from, to)
	if err != nil {
		return Sample{}, err
	}
	var made *C.headwater_sample
	err = j.c.exclusiveWith(options, new(functionSet), func(c *C.headwater_journal, set *C.headwater_options) *C.headwater_error {
		return C.headwater_journal_sample(c, cText(table), cText(column), bounds[0], bounds[1], set, &made)
	})
	if err != nil {
		return Sample{}, err
	}
	defer C.headwater_sample_free(made)
	return Sample{
		Times:  copyEach(made.times, made.count, timeOf),
		Values: copyEach(made.values, made.count, func(value C.double) float64 { return float64(value) }),
		Total:  uint64(made.total),
	}, nil
}
