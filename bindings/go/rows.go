package headwater

// #include <headwater.h>
import "C"

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"
)

// Type is the SQL type of a column.
type Type uint32

// The types of a [Field].
const (
	TypeBoolean   Type = C.HEADWATER_BOOLEAN
	TypeBigint    Type = C.HEADWATER_BIGINT
	TypeDouble    Type = C.HEADWATER_DOUBLE
	TypeText      Type = C.HEADWATER_TEXT
	TypeBytea     Type = C.HEADWATER_BYTEA
	TypeTimestamp Type = C.HEADWATER_TIMESTAMP
	TypeDecimal   Type = C.HEADWATER_DECIMAL

	typeNull Type = C.HEADWATER_NULL
)

func (t Type) String() string {
	return nameOf(t, "NULL", "BOOLEAN", "BIGINT", "DOUBLE PRECISION", "TEXT", "BYTEA", "TIMESTAMP", "DECIMAL")
}

func (t Type) hasOffsets() bool { return t == TypeText || t == TypeBytea || t == TypeDecimal }

// Field describes a column.
type Field struct {
	_ keyed

	Name string
	Type Type

	Precision, Scale uint8 `json:",omitempty"` // of a DECIMAL, else 0
}

// String gives "meter BIGINT" or "price DECIMAL(10, 2)".
func (f Field) String() string {
	if f.Type == TypeDecimal {
		return fmt.Sprintf("%s %v(%d, %d)", f.Name, f.Type, f.Precision, f.Scale)
	}
	return f.Name + " " + f.Type.String()
}

func fieldOf(from C.headwater_field) Field {
	field := Field{Name: goText(from.name), Type: Type(from._type)}
	if field.Type == TypeDecimal {
		field.Precision, field.Scale = uint8(from.reserved/256), uint8(from.reserved%256)
	}
	return field
}

func (f Field) pinned(pinner *runtime.Pinner) C.headwater_field {
	return C.headwater_field{
		name: pinnedText(pinner, f.Name), _type: C.headwater_type(f.Type),
		reserved: C.uint32_t(f.Precision)*256 + C.uint32_t(f.Scale),
	}
}

// StreamKind says what a stream's rows are.
type StreamKind uint32

// The kinds of a [Stream].
const (
	StreamTable  StreamKind = C.HEADWATER_TABLE  // inputs
	StreamView   StreamKind = C.HEADWATER_VIEW   // steps on the way to results
	StreamOutput StreamKind = C.HEADWATER_OUTPUT // results, which may be steps too
)

func (k StreamKind) String() string { return nameOf(k, "", "table", "view", "output") }

// Stream describes a table or a view. Its rows share it, so do not change it.
type Stream struct {
	Name       string
	Kind       StreamKind
	Columns    []Field
	TimeColumn int // the index of a table's event time, else -1

	scanners sync.Map // reflect.Type to *layout
}

// ID names a row, uniquely within a run.
type ID struct {
	Stream    string
	Partition uint32
	Number    uint64
}

// String gives "readings:42", or "readings.3:42" outside partition 0.
func (id ID) String() string {
	if id.Partition == 0 {
		return fmt.Sprintf("%s:%d", id.Stream, id.Number)
	}
	return fmt.Sprintf("%s.%d:%d", id.Stream, id.Partition, id.Number)
}

// Row is an input, a step or a result.
type Row struct {
	ID      ID
	Time    time.Time // zero for a row of a lookup table
	Stream  *Stream
	Parents []*Row // within an Explanation: its steps, then its inputs

	values []value
}

// Values gives a bool, int64, float64, string, []byte, time.Time or nil for each column. A DECIMAL
// is a string, such as "-12.50".
func (r Row) Values() []any {
	values := make([]any, len(r.values))
	for i, value := range r.values {
		values[i] = value.boxed()
	}
	return values
}

// Get gives one column's cell, of a type that [Row.Values] gives. If the row has no such column, it
// is [ErrNotFound].
func (r Row) Get(column string) (any, error) {
	if r.Stream == nil {
		return nil, invalid("the row is empty")
	}
	index := slices.IndexFunc(r.Stream.Columns, func(field Field) bool { return field.Name == column })
	if index < 0 {
		return nil, &Error{Code: ErrNotFound, Message: r.Stream.Name + " has no column " + column}
	}
	return r.values[index].boxed(), nil
}

// Explanation is a result and all its ancestors, each once.
type Explanation struct {
	_ keyed

	Result Row
	Steps  []Row // each comes after every step that it is a parent of
	Inputs []Row // by stream, partition and number
}

// value is one cell, without an allocation of its own.
type value struct {
	sql  Type
	bits uint64
	text string
}

func (v value) boxed() any {
	switch v.sql {
	case TypeBoolean:
		return v.bits != 0
	case TypeBigint:
		return int64(v.bits)
	case TypeDouble:
		return math.Float64frombits(v.bits)
	case TypeText, TypeDecimal:
		return v.text
	case TypeBytea:
		return []byte(v.text)
	case TypeTimestamp:
		return Timestamp(v.bits).Time()
	}
	return nil
}
