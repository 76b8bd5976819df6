package headwater

// #include <headwater.h>
import "C"

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// Batch is rows held column by column.
type Batch struct {
	_ keyed

	Columns []Column // in the table's order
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

// vector is a column being built in the library's layout.
type vector struct {
	sql     Type
	rows    int
	words   []uint64
	bytes   []byte
	offsets []C.uint32_t
	nulls   []bool // up to the last NULL
}

func (v *vector) reset(sql Type) {
	*v = vector{sql, 0, v.words[:0], v.bytes[:0], append(v.offsets[:0], 0), v.nulls[:0]}
}

func (v *vector) addWords(count int) []uint64 {
	v.words = slices.Grow(v.words, count)[:v.rows+count]
	v.rows += count
	return v.words[v.rows-count:]
}

func (v *vector) endText() {
	v.offsets = append(v.offsets, C.uint32_t(len(v.bytes)))
	v.rows++
}

func (v *vector) addNull() {
	v.padNulls()
	v.nulls = append(v.nulls, true)
	switch {
	case v.sql.hasOffsets():
		v.endText()
	case v.sql == TypeBoolean:
		v.bytes = append(v.bytes, 0)
		v.rows++
	default:
		v.addWords(1)[0] = 0
	}
}

func (v *vector) padNulls() { v.nulls = append(v.nulls, make([]bool, v.rows-len(v.nulls))...) }

// stage lays a batch out for one call. Its memory stays pinned until done, and is then used again.
type stage struct {
	pinner  runtime.Pinner
	rows    int
	columns []C.headwater_column
	numbers []C.uint64_t
	vectors []vector // one for each column, and spares
}

var stages = sync.Pool{New: func() any { return new(stage) }}

func newStage(rows int) *stage {
	s := stages.Get().(*stage)
	s.rows = rows
	return s
}

func (s *stage) done() {
	clear(s.columns)
	s.columns, s.numbers = s.columns[:0], s.numbers[:0]
	s.pinner.Unpin()
	stages.Put(s)
}

func pin[T any](pinner *runtime.Pinner, items []T) *T {
	start := first(items)
	if start != nil {
		pinner.Pin(start)
	}
	return start
}

// begin gives an empty vector for the next column. Fill it, then add it.
func (s *stage) begin(sql Type) *vector {
	for len(s.vectors) <= len(s.columns) {
		s.vectors = append(s.vectors, vector{})
	}
	v := &s.vectors[len(s.columns)]
	v.reset(sql)
	return v
}

func (s *stage) add(v *vector) {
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

func (s *stage) addInPlace(sql Type, values unsafe.Pointer, nulls []bool) {
	if values != nil {
		s.pinner.Pin(values)
	}
	s.columns = append(s.columns, C.headwater_column{
		_type:  C.headwater_type(sql),
		values: values,
		nulls:  (*C.uint8_t)(unsafe.Pointer(pin(&s.pinner, nulls))),
	})
}

func (s *stage) addNumbers(from strided) {
	for i := range from.count {
		s.numbers = append(s.numbers, *(*C.uint64_t)(from.at(i)))
	}
}

func (s *stage) batch() C.headwater_batch {
	return C.headwater_batch{
		row_count:    C.size_t(s.rows),
		column_count: C.size_t(len(s.columns)),
		columns:      pin(&s.pinner, s.columns),
		numbers:      pin(&s.pinner, s.numbers),
	}
}

func (s *stage) addBatch(batch Batch, table *Stream) error {
	if len(batch.Columns) != len(table.Columns) {
		return invalid("%s has %d columns, but %d were given", table.Name, len(table.Columns), len(batch.Columns))
	}
	for i, column := range batch.Columns {
		if err := s.addColumn(column, table.Columns[i]); err != nil {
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
func (s *stage) addColumn(column Column, field Field) error {
	slice := reflect.ValueOf(column.Values)
	if slice.Kind() != reflect.Slice {
		return invalid("column %s: its values are a %T, not a slice", field.Name, column.Values)
	}
	cell, err := cellFor(slice.Type().Elem(), field)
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
	if cell.native && s.rows > 0 {
		s.addInPlace(cell.sql, slice.UnsafePointer(), column.Nulls)
		return nil
	}
	v := s.begin(cell.sql)
	if err := v.gatherAround(column.Nulls, cell, stridedOf(slice)); err != nil {
		return about("column "+field.Name, err)
	}
	s.add(v)
	return nil
}

// gatherAround gathers values, but NULL in place of those that are flagged.
func (v *vector) gatherAround(nulls []bool, cell *cell, from strided) error {
	if nulls == nil {
		return cell.gather(v, from)
	}
	for i, isNull := range nulls {
		if isNull {
			v.addNull()
		} else if err := cell.gather(v, strided{start: from.at(i), count: 1}); err != nil {
			return err
		}
	}
	return nil
}
