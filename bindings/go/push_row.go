package headwater

/*
#include <headwater.h>

// A cell without pointers, which cgo therefore need neither check nor pin.
typedef struct {
  uint64_t word;
  uint32_t offsets[2];
  headwater_type sql;
  uint8_t flag, is_null;
} flat_cell;

static headwater_error* push_flat_row(headwater_pipeline* pipeline, headwater_source source,
                                      const flat_cell* cells, size_t count, const char* bytes) {
  headwater_value values[count];
  for (size_t at = 0; at < count; ++at) {
    const flat_cell* cell = &cells[at];
    const headwater_text text = {bytes + cell->offsets[0], cell->offsets[1] - cell->offsets[0]};
    values[at] = (headwater_value){cell->is_null ? HEADWATER_NULL : cell->sql, 0, cell->word, 0, text};
    __builtin_memcpy(&values[at].real, &cell->word, sizeof(double));
  }
  return headwater_pipeline_push_row(pipeline, source, values, count);
}

// Only a batch can carry a row's number.
static headwater_error* push_numbered_flat_row(headwater_pipeline* pipeline, headwater_source source,
                                               const flat_cell* cells, size_t count,
                                               const char* bytes, uint64_t number) {
  headwater_column columns[count];
  for (size_t at = 0; at < count; ++at) {
    const flat_cell* cell = &cells[at];
    const void* values = &cell->word;
    if (cell->sql == HEADWATER_BOOLEAN) values = &cell->flag;
    if (cell->sql == HEADWATER_TEXT || cell->sql == HEADWATER_BYTEA || cell->sql == HEADWATER_DECIMAL)
      values = bytes;
    const uint8_t* nulls = cell->is_null ? &cell->is_null : NULL;
    columns[at] = (headwater_column){cell->sql, 0, values, cell->offsets, nulls};
  }
  const headwater_batch batch = {1, count, columns, &number};
  return headwater_pipeline_push(pipeline, source, &batch, NULL);
}
*/
import "C"

import (
	"errors"
	"unsafe"
)

// A row with more text than this is pushed as a batch, so that no large buffer is kept.
const flatRowBytes = 1 << 16

// flatRow is the memory in which a pipeline lays out each push of one row.
type flatRow struct {
	cells []C.flat_cell
	bytes []byte
}

// pushRow offers one struct without allocating. It leaves a row that is large, or that meets the
// memory limit, to be pushed as a batch: only that call says whether taking results would make room.
func (s *Source) pushRow(writer *layout, row unsafe.Pointer) (needsBatch bool, err error) {
	p := s.pipeline
	if err := p.c.refuseOwnFunction(); err != nil {
		return false, err
	}
	p.c.mutex.Lock()
	defer p.c.mutex.Unlock()
	if fits, err := p.row.fill(writer, row); !fits || err != nil {
		return !fits, err
	}
	if p.c.pointer == nil || s.isClosed {
		return false, ErrClosed
	}
	cells, count := &p.row.cells[0], C.size_t(len(writer.columns))
	bytes := (*C.char)(unsafe.Pointer(unsafe.SliceData(p.row.bytes)))
	var failure *C.headwater_error
	if writer.number == nil {
		failure = C.push_flat_row(p.c.pointer, s.c, cells, count, bytes)
	} else {
		number := *(*C.uint64_t)(unsafe.Add(row, writer.number.offset))
		failure = C.push_numbered_flat_row(p.c.pointer, s.c, cells, count, bytes, number)
	}
	if failure == nil {
		return false, nil
	}
	err = check(failure)
	return errors.Is(err, ErrLimit), err
}

func (r *flatRow) fill(writer *layout, row unsafe.Pointer) (fits bool, err error) {
	if len(r.cells) < len(writer.columns) {
		r.cells, r.bytes = make([]C.flat_cell, len(writer.columns)), make([]byte, 0, 256)
	}
	r.bytes = r.bytes[:0]
	for i := range writer.columns {
		column := &writer.columns[i]
		from, sql := unsafe.Add(row, column.offset), C.headwater_type(column.converter.sql)
		if column.converter.isWord() {
			r.cells[i] = C.flat_cell{sql: sql, word: *(*C.uint64_t)(from)}
			continue
		}
		cell, err := column.converter.load(from)
		if err != nil {
			return true, about("column "+column.name, err)
		}
		start, end := len(r.bytes), len(r.bytes)+len(cell.text)
		if end > flatRowBytes {
			return false, nil
		}
		r.bytes = append(r.bytes, cell.text...)
		r.cells[i] = C.flat_cell{
			sql: sql, word: C.uint64_t(cell.bits), flag: C.uint8_t(cell.bits),
			offsets: [2]C.uint32_t{C.uint32_t(start), C.uint32_t(end)},
		}
		if cell.sql == typeNull || column.refusesZeroTime && isZeroTime(cell.bits) {
			r.cells[i].is_null = 1
		}
	}
	return true, nil
}
