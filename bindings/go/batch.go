package headwater

// #include <headwater.h>
import "C"

import (
	"reflect"
	"runtime"
	"sync"
	"unsafe"
)

// Batch is rows held column by column.
type Batch struct {
	_ keyed

	Columns []Column // in the table's order; the generated ones are all left out, or all ignored
	Numbers []uint64 // each row's number; or nil to count on from the last
}

// Column is the cells of one column of a [Batch].
type Column struct {
	_ keyed

	// Values is a slice of any type that a struct row's field may have. The library reads
	// []int64, []float64, []bool and []Timestamp in place.
	Values any
	Nulls  []bool // true where the cell is NULL; or nil
}

// stagedBatch lays a batch out for the library. Its memory stays pinned until done, and is then
// used again.
type stagedBatch struct {
	pinner   runtime.Pinner
	rows     int
	columns  []C.headwater_column
	numbers  []C.uint64_t
	builders []columnBuilder // one for each column, and spares
}

var stagedBatches = sync.Pool{New: func() any { return new(stagedBatch) }}

func newStagedBatch(rows int) *stagedBatch {
	s := stagedBatches.Get().(*stagedBatch)
	s.rows = rows
	return s
}

func (s *stagedBatch) done() {
	clear(s.columns)
	s.columns, s.numbers = s.columns[:0], s.numbers[:0]
	s.pinner.Unpin()
	stagedBatches.Put(s)
}

func pin[T any](pinner *runtime.Pinner, items []T) *T {
	start := first(items)
	if start != nil {
		pinner.Pin(start)
	}
	return start
}

// begin gives an empty builder for the next column. Fill it, then add it.
func (s *stagedBatch) begin(sql Type) *columnBuilder {
	for len(s.builders) <= len(s.columns) {
		s.builders = append(s.builders, columnBuilder{})
	}
	v := &s.builders[len(s.columns)]
	v.reset(sql)
	return v
}

func (s *stagedBatch) add(v *columnBuilder) {
	values := unsafe.Pointer(first(v.words))
	if values == nil {
		values = unsafe.Pointer(first(v.bytes))
	}
	if len(v.nulls) > 0 {
		v.padNulls()
	}
	s.addInPlace(v.sql, values, v.nulls)
	if v.sql.hasOffsets() {
		s.columns[len(s.columns)-1].offsets = pin(&s.pinner, v.offsets)
	}
}

func (s *stagedBatch) addInPlace(sql Type, values unsafe.Pointer, nulls []bool) {
	if values != nil {
		s.pinner.Pin(values)
	}
	s.columns = append(s.columns, C.headwater_column{
		_type:  C.headwater_type(sql),
		values: values,
		nulls:  (*C.uint8_t)(unsafe.Pointer(pin(&s.pinner, nulls))),
	})
}

func (s *stagedBatch) addNumbers(from strided) {
	for i := range from.count {
		s.numbers = append(s.numbers, *(*C.uint64_t)(from.at(i)))
	}
}

func (s *stagedBatch) batch() C.headwater_batch {
	return C.headwater_batch{
		row_count:    C.size_t(s.rows),
		column_count: C.size_t(len(s.columns)),
		columns:      pin(&s.pinner, s.columns),
		numbers:      pin(&s.pinner, s.numbers),
	}
}

func (s *stagedBatch) addBatch(batch Batch, table *Stream) error {
	if len(batch.Columns) != len(table.Columns) {
		return invalid("%s has %d columns, but %d were given", table.Name, len(table.Columns), len(batch.Columns))
	}
	for i, column := range batch.Columns {
		if err := s.addColumn(column, table.Columns[i], i == table.TimeColumn); err != nil {
			return err
		}
	}
	if batch.Numbers != nil && len(batch.Numbers) != s.rows {
		return invalid("the batch has %d rows, but %d numbers", s.rows, len(batch.Numbers))
	}
	s.addNumbers(strided{unsafe.Pointer(first(batch.Numbers)), 8, len(batch.Numbers)})
	return nil
}

// addColumn adds a caller's column. The first sets the number of rows.
func (s *stagedBatch) addColumn(column Column, field Field, isEventTime bool) error {
	slice := reflect.ValueOf(column.Values)
	if slice.Kind() != reflect.Slice {
		return invalid("column %s: its values are a %T, not a slice", field.Name, column.Values)
	}
	converter, err := converterFor(slice.Type().Elem(), field)
	if err != nil {
		return err
	}
	if len(s.columns) == 0 {
		s.rows = slice.Len()
	}
	if slice.Len() != s.rows {
		return invalid("column %s: it has %d values, but the first has %d", field.Name, slice.Len(), s.rows)
	}
	if column.Nulls != nil && len(column.Nulls) != s.rows {
		return invalid("column %s: it has %d values, but %d null flags", field.Name, s.rows, len(column.Nulls))
	}
	if converter.native && s.rows > 0 {
		s.addInPlace(converter.sql, slice.UnsafePointer(), column.Nulls)
		return nil
	}
	v := s.begin(converter.sql)
	if err := v.gatherAround(column.Nulls, converter, stridedOf(slice)); err != nil {
		return about("column "+field.Name, err)
	}
	if isEventTime && converter.holdsTime() {
		v.nullZeroTimes()
	}
	s.add(v)
	return nil
}
