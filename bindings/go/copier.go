package headwater

// #include <headwater.h>
import "C"

import (
	"math"
	"slices"
	"sync"
	"unsafe"
)

// streamCache keeps one Stream for each name, so that what Scan learns about a stream is kept.
type streamCache struct{ byName sync.Map }

// copier copies what one call returned into Go's memory, reading the C structs in place. It must not
// be used past the next call, after which a stream's address may be another's.
type copier struct {
	streamCache *streamCache
	seen        map[*C.headwater_stream]*Stream
}

func (c *streamCache) copier() copier { return copier{c, map[*C.headwater_stream]*Stream{}} }

func (c copier) stream(from *C.headwater_stream) *Stream {
	if stream := c.seen[from]; stream != nil || from == nil {
		return stream
	}
	stream := &Stream{Name: goText(from.name), Kind: StreamKind(from.kind), TimeColumn: int(from.time_column)}
	for _, field := range unsafe.Slice(from.columns, from.column_count) {
		stream.Columns = append(stream.Columns, fieldOf(field))
	}
	stored, _ := c.streamCache.byName.LoadOrStore(stream.Name, stream)
	if known := stored.(*Stream); known.Kind == stream.Kind && known.TimeColumn == stream.TimeColumn &&
		slices.Equal(known.Columns, stream.Columns) {
		stream = known
	} else {
		c.streamCache.byName.Store(stream.Name, stream) // a new run changed it
	}
	c.seen[from] = stream
	return stream
}

func (c copier) id(from C.headwater_id) ID {
	if from.stream == nil {
		return ID{}
	}
	return ID{c.stream(from.stream).Name, uint32(from.partition), uint64(from.number)}
}

// rows copies all but the parents.
func (c copier) rows(start *C.headwater_row, count C.size_t) []Row {
	if count == 0 {
		return nil
	}
	from := unsafe.Slice(start, count)
	cells := 0
	for i := range from {
		cells += int(from[i].id.stream.column_count)
	}
	rows, values := make([]Row, count), make([]value, 0, cells)
	for i := range from {
		row, stream := &from[i], c.stream(from[i].id.stream)
		begin := len(values)
		for _, cell := range unsafe.Slice(row.values, len(stream.Columns)) {
			values = append(values, valueOf(cell))
		}
		rows[i] = Row{
			ID:   ID{stream.Name, uint32(row.id.partition), uint64(row.id.number)},
			Time: timeOf(row.time), Stream: stream, values: values[begin:],
		}
	}
	return rows
}

// copyEach copies an array of the library's.
func copyEach[From, To any](start *From, count C.size_t, copyOne func(From) To) (copies []To) {
	for _, item := range unsafe.Slice(start, count) {
		copies = append(copies, copyOne(item))
	}
	return copies
}

func valueOf(from C.headwater_value) value {
	switch sql := Type(from._type); {
	case sql == TypeDouble:
		return value{sql: sql, bits: math.Float64bits(float64(from.real))}
	case sql.hasOffsets():
		return value{sql: sql, text: goText(from.text)}
	default:
		return value{sql: sql, bits: uint64(from.integer)}
	}
}

func (c copier) explanation(from *C.headwater_explanation) *Explanation {
	if from == nil {
		return nil
	}
	to := &Explanation{
		Result: c.rows(from.result, 1)[0],
		Steps:  c.rows(from.steps, from.step_count),
		Inputs: c.rows(from.inputs, from.input_count),
	}
	link := func(row *Row, original *C.headwater_row) {
		row.Parents = make([]*Row, original.parent_count)
		for i, parent := range unsafe.Slice(original.parents, original.parent_count) {
			if step := distance(from.steps, parent); step < uintptr(len(to.Steps)) {
				row.Parents[i] = &to.Steps[step]
			} else {
				row.Parents[i] = &to.Inputs[distance(from.inputs, parent)]
			}
		}
	}
	link(&to.Result, from.result)
	steps := unsafe.Slice(from.steps, from.step_count)
	for i := range steps {
		link(&to.Steps[i], &steps[i])
	}
	return to
}

// distance is the index of a row in an array, and too large to be one if the row is elsewhere.
func distance(start, row *C.headwater_row) uintptr {
	return (uintptr(unsafe.Pointer(row)) - uintptr(unsafe.Pointer(start))) / unsafe.Sizeof(*row)
}

// explain copies and frees the explanation that a call makes.
func (c *streamCache) explain(call func(**C.headwater_explanation) *C.headwater_error) (*Explanation, error) {
	var made *C.headwater_explanation
	if err := check(call(&made)); err != nil {
		return nil, err
	}
	defer C.headwater_explanation_free(made)
	return c.copier().explanation(made), nil
}

// borrowedColumn reads the cells of a column of the library's.
type borrowedColumn struct {
	sql     Type
	words   []uint64
	flags   []uint8
	offsets []C.uint32_t
	text    string // a copy, from offsets[0] on
	nulls   []C.uint8_t
}

func borrowedColumns(batch *C.headwater_batch) []borrowedColumn {
	rows := batch.row_count
	columns := make([]borrowedColumn, batch.column_count)
	for i, from := range unsafe.Slice(batch.columns, batch.column_count) {
		to := &columns[i]
		to.sql = Type(from._type)
		if from.nulls != nil {
			to.nulls = unsafe.Slice(from.nulls, rows)
		}
		switch {
		case rows == 0:
		case to.sql.hasOffsets():
			to.offsets = unsafe.Slice(from.offsets, rows+1)
			to.text = string(unsafe.Slice((*byte)(from.values), to.offsets[rows])[to.offsets[0]:])
		case to.sql == TypeBoolean:
			to.flags = unsafe.Slice((*uint8)(from.values), rows)
		default:
			to.words = unsafe.Slice((*uint64)(from.values), rows)
		}
	}
	return columns
}

func (c *borrowedColumn) isNull(row int) bool { return c.nulls != nil && c.nulls[row] != 0 }

func (c *borrowedColumn) at(row int) value {
	switch {
	case c.isNull(row):
		return value{}
	case c.words != nil:
		return value{sql: c.sql, bits: c.words[row]}
	case c.flags != nil:
		return value{sql: c.sql, bits: uint64(c.flags[row])}
	}
	return value{sql: c.sql, text: c.text[c.offsets[row]-c.offsets[0] : c.offsets[row+1]-c.offsets[0]]}
}
