// Package headwater tells you which input rows caused each result of a running stream query.
//
// Run SQL in a [Pipeline], or wrap your own operators with a [Tracker]. Either can give the
// [Explanation] of a result, and either can send its inputs, results and expiries to a [Feed],
// which a [Reader] follows. A [Journal] answers the same questions afterwards.
//
// Every method may be called from any goroutine. All that you are given is a copy in Go's memory.
// Close may be called twice, and later calls return [ErrClosed]; what you forget to close is freed
// some time after it becomes unreachable. An iterator ends after it yields an error, and leaving
// one early loses nothing: the next goes on from there.
//
// Later releases may add constants, and fields to any struct but [ID] and [Traced], so literals of
// the others must name their fields.
//
// # Struct rows
//
// A row is a struct. An exported field is the column that its tag names, as in `headwater:"wh"`,
// or else the one with the field's name, ignoring case and underscores. Embedded structs are
// flattened, and `headwater:"-"` leaves a field out. A uint64 tagged `headwater:",number"` is the
// row's number, such as a Kafka offset, and `headwater:"ts,event_time"` marks the event time of
// a tracker's table. A string tagged `headwater:"price,decimal(10,2)"` is a DECIMAL(10, 2) of a
// tracker's stream; a pipeline needs no such tag.
//
//	BOOLEAN           bool
//	BIGINT            int, uint and their sized forms
//	DOUBLE PRECISION  float64, float32
//	DECIMAL           string, such as "-12.50"
//	TEXT              string
//	BYTEA             []byte
//	TIMESTAMP         time.Time, Timestamp
//
// For NULL, use a pointer to any of these, or a type such as sql.NullString or sql.Null[T]. An event
// time that is the zero time.Time counts as NULL, so its row is rejected.
package headwater

// #cgo pkg-config: headwater
// #include <headwater.h>
import "C"

import (
	"fmt"
	"math"
	"time"
	"unsafe"
)

// keyed, as a blank field, makes other packages name the fields in a struct's literals, so that
// adding one breaks nobody.
type keyed struct{}

// Version is that of the library that is running, such as "0.2.0".
func Version() string {
	version := C.headwater_version()
	return fmt.Sprintf("%d.%d.%d", version/1_000_000, version/1000%1000, version%1000)
}

// Timestamp is microseconds since the Unix epoch: a time that needs no conversion.
type Timestamp int64

// Time gives the same instant in UTC.
func (t Timestamp) Time() time.Time { return time.UnixMicro(int64(t)).UTC() }

func timestampOf(t time.Time) (C.int64_t, error) {
	const limit = math.MaxInt64 / 1_000_000
	if seconds := t.Unix(); seconds <= -limit || seconds >= limit {
		return 0, invalid("the year %d is out of range", t.Year())
	}
	return C.int64_t(t.UnixMicro()), nil
}

func isZeroTime(microseconds uint64) bool { return int64(microseconds) == zeroTime }

var zeroTime = time.Time{}.UnixMicro()

func timeOf(t C.int64_t) time.Time {
	if t == C.HEADWATER_NO_TIME {
		return time.Time{}
	}
	return Timestamp(t).Time()
}

// durationOf stops at the longest Duration, which is some 292 years.
func durationOf(microseconds C.int64_t) time.Duration {
	return time.Duration(min(microseconds, math.MaxInt64/1000)) * time.Microsecond
}

// cText lends text for the length of one call.
func cText(text string) C.headwater_text {
	data := unsafe.Pointer(unsafe.StringData(text))
	return C.headwater_text{data: (*C.char)(data), size: C.size_t(len(text))}
}

func cBytes(bytes []byte) C.headwater_text {
	return cText(unsafe.String(unsafe.SliceData(bytes), len(bytes)))
}

// borrowText, like every slice over the library's memory, must be copied before the next call.
func borrowText(text C.headwater_text) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(text.data)), text.size)
}

func goText(text C.headwater_text) string { return string(borrowText(text)) }

// first gives C the start of an array, or NULL for an empty one.
func first[T any](items []T) *T {
	if len(items) == 0 {
		return nil
	}
	return &items[0]
}
