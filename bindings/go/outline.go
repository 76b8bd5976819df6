package headwater

// #include <headwater.h>
import "C"

import "time"

// Definition is a table or view, and what its SQL says of it.
type Definition struct {
	_ keyed

	Stream *Stream
	SQL    string // the statement that it lies in
	Reads  []*Stream
	Tested []TestedColumn
	Window time.Duration // that each row stands for; zero if none is fixed
}

// TestedColumn is a table's column of numbers that a view compares or aggregates, perhaps through
// other views.
type TestedColumn struct {
	_ keyed

	Table      *Stream
	Column     string
	Expression string  // for people, such as "sum(kwh) > 100"
	Threshold  float64 // the constant that the cells are held against, or NaN
	IsOfSum    bool    // the threshold is for a sum of cells, rather than for one
}

// Outline describes the query that gave a result, or if that is "", the run's latest. If the run has
// no SQL, or the query's functions are not given, each definition has only its stream.
func (j *Journal) Outline(result string, options ...Option) ([]Definition, error) {
	var made *C.headwater_outline
	err := j.c.exclusiveWith(options, new(functionSet), func(c *C.headwater_journal, set *C.headwater_options) *C.headwater_error {
		return C.headwater_journal_outline(c, cText(result), set, &made)
	})
	if err != nil {
		return nil, err
	}
	defer C.headwater_outline_free(made)
	return copyEach(made.definitions, made.count, j.streamCache.copier().definition), nil
}

func (c copier) definition(from C.headwater_definition) Definition {
	return Definition{
		Stream: c.stream(from.stream), SQL: goText(from.sql),
		Reads:  copyEach(from.reads, from.read_count, c.stream),
		Tested: copyEach(from.tested, from.tested_count, c.testedColumn),
		Window: time.Duration(from.window) * time.Microsecond,
	}
}

func (c copier) testedColumn(from C.headwater_tested_column) TestedColumn {
	table := c.stream(from.table)
	return TestedColumn{
		Table: table, Column: table.Columns[from.column].Name, Expression: goText(from.expression),
		Threshold: float64(from.threshold), IsOfSum: from.is_of_sum != 0,
	}
}
