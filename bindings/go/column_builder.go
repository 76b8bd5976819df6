package headwater

// #include <headwater.h>
import "C"

import (
	"math"
	"slices"
)

// columnBuilder is a column being built in the library's layout.
type columnBuilder struct {
	sql     Type
	rows    int
	words   []uint64
	bytes   []byte
	offsets []C.uint32_t
	nulls   []bool // up to the last NULL
}

func (v *columnBuilder) reset(sql Type) {
	*v = columnBuilder{sql, 0, v.words[:0], v.bytes[:0], append(v.offsets[:0], 0), v.nulls[:0]}
}

func (v *columnBuilder) addWords(count int) []uint64 {
	v.words = slices.Grow(v.words, count)[:v.rows+count]
	v.rows += count
	return v.words[v.rows-count:]
}

func (v *columnBuilder) add(cell value) error {
	if cell.sql == typeNull {
		v.padNulls()
		v.nulls = append(v.nulls, true)
	}
	switch {
	case v.sql.hasOffsets():
		if uint64(len(v.bytes))+uint64(len(cell.text)) > math.MaxUint32 {
			return &Error{Code: ErrLimit, Message: "a batch holds at most 4 GiB in one column"}
		}
		v.bytes = append(v.bytes, cell.text...)
		v.offsets = append(v.offsets, C.uint32_t(len(v.bytes)))
	case v.sql == TypeBoolean:
		v.bytes = append(v.bytes, byte(cell.bits))
	default:
		v.words = append(v.words, cell.bits)
	}
	v.rows++
	return nil
}

func (v *columnBuilder) addNull() { _ = v.add(value{}) } // only text can fail

// nullZeroTimes makes NULL of each event time that was never set, so that its row is rejected.
func (v *columnBuilder) nullZeroTimes() {
	for row, word := range v.words {
		if isZeroTime(word) {
			v.padNulls()
			v.nulls[row] = true
		}
	}
}

func (v *columnBuilder) padNulls() { v.nulls = append(v.nulls, make([]bool, v.rows-len(v.nulls))...) }

// gatherAround gathers values, but NULL in place of those that are flagged.
func (v *columnBuilder) gatherAround(nulls []bool, converter *converter, from strided) error {
	if nulls == nil {
		return converter.gather(v, from)
	}
	for i, isNull := range nulls {
		if isNull {
			v.addNull()
		} else if err := converter.gather(v, strided{start: from.at(i), count: 1}); err != nil {
			return err
		}
	}
	return nil
}
