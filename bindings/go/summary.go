package headwater

// #include <headwater.h>
import "C"

import "time"

// Summary is what stands out among a result's inputs. Its cells have the types that [Row.Values]
// gives.
type Summary struct {
	Explanation *Explanation
	Deciding    []Deciding
	Tables      []TableSummary
	Traits      []Trait  // greatest difference first
	Notes       []string // for people: what could not be found out, and why

	original *resource[*C.headwater_summary] // the library prints only its own copy
}

// Deciding is the inputs that gave an aggregate behind the result its value.
type Deciding struct {
	_ keyed

	View, Aggregate string
	Inputs          []Row
}

// TableSummary describes a result's inputs from one table.
type TableSummary struct {
	_ keyed

	Table               *Stream
	InputCount          uint64
	FirstTime, LastTime time.Time       // zero for a lookup table
	Columns             []ColumnSummary // one for each of the table's
}

// ColumnSummary describes one column of a result's inputs.
type ColumnSummary struct {
	_ keyed

	NullCount       uint64
	Least, Greatest any // nil unless it has numbers or times
	Commonest       []any
	Counts          []uint64 // of those values
}

// Trait is a value that is far commoner among the inputs than among the other rows of their time.
type Trait struct {
	_ keyed

	Table                 *Stream
	Column                string
	Value                 any
	Share, ShareElsewhere float64 // from 0 to 1
}

// Summary says what stands out among a result's inputs. Only the traits need a recording. It takes
// the query's functions.
func (j *Journal) Summary(result string, options ...Option) (*Summary, error) {
	var made *C.headwater_summary
	err := j.c.exclusiveWith(options, new(functionSet), func(c *C.headwater_journal, set *C.headwater_options) *C.headwater_error {
		return C.headwater_journal_summary(c, cText(result), set, &made)
	})
	if err != nil {
		return nil, err
	}
	copier := j.streamCache.copier()
	summary := &Summary{
		Explanation: copier.explanation(made.explanation),
		Deciding:    copyEach(made.deciding, made.deciding_count, copier.deciding),
		Tables:      copyEach(made.tables, made.table_count, copier.tableSummary),
		Traits:      copyEach(made.traits, made.trait_count, copier.trait),
		Notes:       copyEach(made.notes, made.note_count, goText),
		original:    new(resource[*C.headwater_summary]),
	}
	summary.original.own(made, func(c *C.headwater_summary) { C.headwater_summary_free(c) })
	return summary, nil
}

func (c copier) deciding(from C.headwater_deciding) Deciding {
	return Deciding{
		View: goText(from.view), Aggregate: goText(from.aggregate),
		Inputs: copyEach(from.inputs, from.input_count, func(row *C.headwater_row) Row { return c.rows(row, 1)[0] }),
	}
}

func (c copier) tableSummary(from C.headwater_table_summary) TableSummary {
	return TableSummary{
		Table: c.stream(from.table), InputCount: uint64(from.input_count),
		FirstTime: timeOf(from.first_time), LastTime: timeOf(from.last_time),
		Columns: copyEach(from.columns, from.table.column_count, columnSummaryOf),
	}
}

func columnSummaryOf(from C.headwater_column_summary) ColumnSummary {
	return ColumnSummary{
		NullCount: uint64(from.null_count), Least: boxedValueOf(from.least), Greatest: boxedValueOf(from.greatest),
		Commonest: copyEach(from.commonest, from.commonest_count, boxedValueOf),
		Counts:    copyEach(from.counts, from.commonest_count, func(count C.uint64_t) uint64 { return uint64(count) }),
	}
}

func (c copier) trait(from C.headwater_trait) Trait {
	table := c.stream(from.table)
	return Trait{
		Table: table, Column: table.Columns[from.column].Name, Value: boxedValueOf(from.value),
		Share: float64(from.share), ShareElsewhere: float64(from.share_elsewhere),
	}
}

func boxedValueOf(from C.headwater_value) any { return valueOf(from).boxed() }

// Text is like [Explanation.Text]. It gives the summary as it was before any change of yours.
func (s *Summary) Text(options ...Option) (string, error) { return printed(s.print, options...) }

// JSON is the same in the command's --format jsonl.
func (s *Summary) JSON() (string, error) { return printed(s.print, asJSON) }

func (s *Summary) print(printer *C.headwater_printer) error {
	if s.original == nil {
		return invalid("the summary did not come from a journal")
	}
	return s.original.exclusive(func(c *C.headwater_summary) error {
		return check(C.headwater_print_summary(printer, c))
	})
}
