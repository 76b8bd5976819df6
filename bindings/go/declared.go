package headwater

// #include <headwater.h>
import "C"

import (
	"math"
	"reflect"
	"runtime"
	"time"
)

// declared is a stream of a tracker, whose columns are the fields of T.
type declared[T any] struct {
	tracker *Tracker
	c       C.headwater_source
	name    string
	writer  *layout
}

// Table makes inputs of struct rows.
type Table[T any] struct{ stream declared[T] }

// View records struct rows as steps on the way to results.
type View[T any] struct{ stream declared[T] }

// Output emits struct rows as results.
type Output[T any] struct{ stream declared[T] }

// DeclareTable declares a partition of a table. The field tagged `headwater:",event_time"` is its
// event time; without one, it is a lookup table. An untagged field MeterID is the column meter_id.
func DeclareTable[T any](tracker *Tracker, name string, partition uint32) (*Table[T], error) {
	stream, err := declare[T](tracker, name, StreamTable, partition)
	return orNil(&Table[T]{stream}, err)
}

// DeclareView declares a view.
func DeclareView[T any](tracker *Tracker, name string) (*View[T], error) {
	stream, err := declare[T](tracker, name, StreamView, 0)
	return orNil(&View[T]{stream}, err)
}

// DeclareOutput declares an output.
func DeclareOutput[T any](tracker *Tracker, name string) (*Output[T], error) {
	stream, err := declare[T](tracker, name, StreamOutput, 0)
	return orNil(&Output[T]{stream}, err)
}

func declare[T any](tracker *Tracker, name string, kind StreamKind, partition uint32) (declared[T], error) {
	stream, err := streamOf(reflect.TypeFor[T](), name, kind)
	if err != nil {
		return declared[T]{}, err
	}
	writer, err := writerOf(reflect.TypeFor[T](), stream)
	if err != nil {
		return declared[T]{}, err
	}
	if kind != StreamTable {
		writer.number = nil // the tracker numbers results
	}
	source, err := tracker.declare(stream, partition)
	return declared[T]{tracker, source, name, writer}, err
}

func streamOf(goType reflect.Type, name string, kind StreamKind) (*Stream, error) {
	members, err := membersOf(goType)
	if err != nil {
		return nil, err
	}
	stream := &Stream{Name: name, Kind: kind, TimeColumn: -1}
	for _, member := range members {
		if member.role == "number" {
			continue
		}
		converter, err := converterOf(member.goType)
		if err != nil {
			return nil, about("column "+member.name, err)
		}
		if member.role == "event_time" && kind == StreamTable {
			if stream.TimeColumn >= 0 {
				return nil, invalid("%v has two fields tagged event_time", goType)
			}
			stream.TimeColumn = len(stream.Columns)
		}
		column := Field{Name: member.name, Type: converter.sql}
		if precision, scale, ok := digitsOf(member.role); ok {
			column.Type, column.Precision, column.Scale = TypeDecimal, precision, scale
		}
		stream.Columns = append(stream.Columns, column)
	}
	return stream, nil
}

func (t *Tracker) declare(stream *Stream, partition uint32) (C.headwater_source, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	fields := make([]C.headwater_field, len(stream.Columns))
	for i, column := range stream.Columns {
		fields[i] = column.pinned(&pinner)
	}
	description := C.headwater_stream{
		name: pinnedText(&pinner, stream.Name), columns: pin(&pinner, fields), column_count: C.size_t(len(fields)),
		kind: C.headwater_stream_kind(stream.Kind), time_column: C.int32_t(stream.TimeColumn),
	}
	var source C.headwater_source
	err := t.c.shared(func(c *C.headwater_tracker) error {
		return check(C.headwater_tracker_declare(c, &description, C.uint32_t(partition), &source))
	})
	return source, err
}

// write runs a call on a batch of rows.
func (d *declared[T]) write(rows []T, parents []Handle,
	call func(*C.headwater_tracker, *C.headwater_batch, *C.headwater_handle) *C.headwater_error) error {
	staged := newStagedBatch(len(rows))
	defer staged.done()
	if err := staged.addStructs(d.writer, elementsOf(rows)); err != nil {
		return err
	}
	batch := staged.batch()
	return d.tracker.use(parents, func(c *C.headwater_tracker, raw []C.headwater_handle) error {
		return check(call(c, &batch, first(raw)))
	})
}

func traced[T any](rows []T, raw []C.headwater_handle) []Traced[T] {
	values := make([]Traced[T], len(raw))
	for i, handle := range wrapHandles(raw) {
		values[i] = Traced[T]{rows[i], handle}
	}
	return values
}

// Input gives each row a handle. It takes all the rows or none.
func (t *Table[T]) Input(rows ...T) ([]Traced[T], error) {
	made := make([]C.headwater_handle, len(rows))
	err := t.stream.write(rows, nil,
		func(c *C.headwater_tracker, batch *C.headwater_batch, _ *C.headwater_handle) *C.headwater_error {
			return C.headwater_tracker_input_batch(c, t.stream.c, batch, first(made))
		})
	if err != nil {
		return nil, err
	}
	return traced(rows, made), nil
}

// Derived is a row that was computed from others.
type Derived[T any] struct {
	_ keyed

	Value   T
	Time    time.Time // its event time, which must be set
	Parents []Handle  // they remain yours to release
}

// derivation is Derived rows as the library takes them.
type derivation[T any] struct {
	values  []T
	times   []C.int64_t
	parents []Handle
	offsets []C.uint32_t
}

func derivationOf[T any](rows []Derived[T]) (d derivation[T], err error) {
	d.values, d.times = make([]T, len(rows)), make([]C.int64_t, len(rows))
	d.offsets = make([]C.uint32_t, len(rows)+1)
	for i, row := range rows {
		if row.Time.IsZero() {
			return d, invalid("a derived row needs a Time, but has the zero time.Time")
		}
		if d.times[i], err = timestampOf(row.Time); err != nil {
			return d, err
		}
		if d.parents = append(d.parents, row.Parents...); uint64(len(d.parents)) > math.MaxUint32 {
			return d, &Error{Code: ErrLimit, Message: "one call takes at most 4,294,967,295 parents"}
		}
		d.values[i], d.offsets[i+1] = row.Value, C.uint32_t(len(d.parents))
	}
	return d, nil
}

// Derive records each row as a step, and gives it a handle that reaches all its parents.
func (v *View[T]) Derive(rows ...Derived[T]) ([]Traced[T], error) {
	d, err := derivationOf(rows)
	if err != nil {
		return nil, err
	}
	made := make([]C.headwater_handle, len(rows))
	err = v.stream.write(d.values, d.parents,
		func(c *C.headwater_tracker, batch *C.headwater_batch, parents *C.headwater_handle) *C.headwater_error {
			return C.headwater_tracker_derive_batch(
				c, v.stream.c, first(d.times), batch, parents, first(d.offsets), first(made))
		})
	if err != nil {
		return nil, err
	}
	return traced(d.values, made), nil
}

// Emit numbers the rows and sends them to the feed as results.
func (o *Output[T]) Emit(rows ...Derived[T]) ([]ID, error) {
	_, number, err := o.emit(rows, nil)
	if err != nil {
		return nil, err
	}
	ids := make([]ID, len(rows))
	for i := range ids {
		ids[i] = ID{Stream: o.stream.name, Number: number + uint64(i)}
	}
	return ids, nil
}

// EmitTraced is [Output.Emit] with a handle for each result, to explain it or derive from it.
func (o *Output[T]) EmitTraced(rows ...Derived[T]) ([]Traced[T], error) {
	made := make([]C.headwater_handle, len(rows))
	values, _, err := o.emit(rows, made)
	if err != nil {
		return nil, err
	}
	return traced(values, made), nil
}

func (o *Output[T]) emit(rows []Derived[T], made []C.headwater_handle) ([]T, uint64, error) {
	d, err := derivationOf(rows)
	if err != nil {
		return nil, 0, err
	}
	var number C.uint64_t
	err = o.stream.write(d.values, d.parents,
		func(c *C.headwater_tracker, batch *C.headwater_batch, parents *C.headwater_handle) *C.headwater_error {
			return C.headwater_tracker_emit_batch(
				c, o.stream.c, first(d.times), batch, parents, first(d.offsets), &number, first(made))
		})
	return d.values, uint64(number), err
}
