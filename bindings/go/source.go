package headwater

// #include <headwater.h>
import "C"

import (
	"reflect"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"
)

// Source is one partition of a pipeline's table, with its own row numbers and watermark.
type Source struct {
	pipeline *Pipeline
	c        C.headwater_source
	table    *Stream
	given    *Stream                // the table without its generated columns
	writer   atomic.Pointer[layout] // for the struct that was pushed last
	isClosed bool                   // guarded by the pipeline
}

// OpenSource opens a partition of a table. Open them all before the table's first row, or time may
// pass the later ones by. Push and close lookup tables before any other.
func (p *Pipeline) OpenSource(table string, partition uint32) (*Source, error) {
	var opened C.headwater_source
	err := p.use(func(c *C.headwater_pipeline) error {
		return check(C.headwater_pipeline_open_source(c, cText(table), C.uint32_t(partition), &opened))
	})
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(p.streams, func(stream *Stream) bool { return stream.Name == table })
	if index < 0 {
		return nil, &Error{Code: ErrNotFound, Message: "the query has no table " + table}
	}
	given, err := p.withoutGenerated(p.streams[index])
	return orNil(&Source{pipeline: p, c: opened, table: p.streams[index], given: given}, err)
}

func (p *Pipeline) withoutGenerated(table *Stream) (*Stream, error) {
	given := &Stream{Name: table.Name, Kind: table.Kind, TimeColumn: -1}
	for i, column := range table.Columns {
		generated, err := p.TableOption(table.Name, column.Name+".generated")
		if err != nil {
			return nil, err
		}
		if generated == "true" {
			continue
		}
		if i == table.TimeColumn {
			given.TimeColumn = len(given.Columns)
		}
		given.Columns = append(given.Columns, column)
	}
	return given, nil
}

func (s *Source) use(call func(*C.headwater_pipeline) *C.headwater_error) error {
	return s.pipeline.use(func(c *C.headwater_pipeline) error {
		if s.isClosed {
			return ErrClosed
		}
		return check(call(c))
	})
}

// Push offers struct rows, which need a field for each column that is not generated. Late, future
// and malformed rows are taken too, and become rejections. If it takes fewer than all, the error
// says why; after [ErrFull] take the results, then offer the rest.
func Push[T any](source *Source, rows ...T) (taken int, err error) {
	writer := source.writer.Load()
	if goType := reflect.TypeFor[T](); writer == nil || writer.goType != goType {
		if writer, err = writerOf(goType, source.given); err != nil {
			return 0, err
		}
		source.writer.Store(writer)
	}
	if len(rows) == 1 {
		if needsBatch, err := source.pushRow(writer, unsafe.Pointer(&rows[0])); !needsBatch {
			if err != nil {
				return 0, err
			}
			return 1, nil
		}
	}
	const partRows = 4096 // the columns of this many stay in the cache
	for {
		part := rows[taken:min(taken+partRows, len(rows))]
		count, err := source.pushStructs(writer, elementsOf(part))
		if taken += count; err != nil || taken == len(rows) {
			return taken, err
		}
	}
}

// PushMalformed accounts for a row that you could not read. With a nil number, it counts on from
// the last.
func (s *Source) PushMalformed(number *uint64, message string) error {
	return s.use(func(c *C.headwater_pipeline) *C.headwater_error {
		return C.headwater_pipeline_push_malformed(c, s.c, (*C.uint64_t)(number), cText(message))
	})
}

// Advance promises that the source has no more rows before the watermark.
func (s *Source) Advance(watermark time.Time) error {
	timestamp, err := timestampOf(watermark)
	if err != nil {
		return err
	}
	return s.use(func(c *C.headwater_pipeline) *C.headwater_error {
		return C.headwater_pipeline_advance(c, s.c, timestamp)
	})
}

// Idle stops the source from holding time back, until its next row.
func (s *Source) Idle() error {
	return s.use(func(c *C.headwater_pipeline) *C.headwater_error {
		return C.headwater_pipeline_idle(c, s.c)
	})
}

// Close promises that the source has no more rows. A table ends with its last open source.
func (s *Source) Close() error {
	err := s.use(func(c *C.headwater_pipeline) *C.headwater_error {
		failure := C.headwater_pipeline_close_source(c, s.c)
		s.isClosed = failure == nil
		return failure
	})
	if err == ErrClosed {
		return nil
	}
	return err
}
