package headwater

// #include <headwater.h>
//
// uint8_t headwaterGoWrite(uintptr_t, headwater_text);
// void headwaterGoFinalize(uintptr_t);
import "C"

import (
	"math"
	"runtime"
	"runtime/cgo"
	"strings"
)

// Text gives the explanation as the headwater command prints it. With the option all, long lists
// and cells are not shortened.
func (e *Explanation) Text(options ...Option) (string, error) { return printed(e.print, options...) }

// JSON gives the object that the command's --format jsonl prints, without a line end.
func (e *Explanation) JSON() (string, error) { return printed(e.print, asJSON) }

func (e *Explanation) print(printer *C.headwater_printer) error {
	return e.lend(func(lent *C.headwater_explanation) *C.headwater_error {
		return C.headwater_print_explanation(printer, lent)
	})
}

func (e *Explanation) lend(call func(*C.headwater_explanation) *C.headwater_error) error {
	lender := lender{streams: map[*Stream]*C.headwater_stream{}}
	defer lender.pinner.Unpin()
	lent, err := lender.explanation(e)
	if err != nil {
		return err
	}
	return check(call(lent))
}

var asJSON = With("format", "jsonl")

// printed gives what a call writes with a printer that has these options.
func printed(write func(*C.headwater_printer) error, options ...Option) (string, error) {
	text := new(strings.Builder)
	err := withOptions(options, func(set *C.headwater_options) error {
		sink := C.headwater_sink{
			size:     C.sizeof_headwater_sink,
			context:  C.uintptr_t(cgo.NewHandle(text)),
			write:    (*[0]byte)(C.headwaterGoWrite),
			finalize: (*[0]byte)(C.headwaterGoFinalize),
		}
		var printer *C.headwater_printer
		if err := check(C.headwater_printer_new(set, &sink, &printer)); err != nil {
			return err
		}
		defer C.headwater_printer_free(printer)
		return write(printer)
	})
	return strings.TrimSuffix(text.String(), "\n"), err
}

//export headwaterGoWrite
func headwaterGoWrite(handle C.uintptr_t, piece C.headwater_text) C.uint8_t {
	cgo.Handle(handle).Value().(*strings.Builder).Write(borrowText(piece))
	return 1
}

// lender lays rows out as the library takes them, for as long as they stay pinned.
type lender struct {
	pinner  runtime.Pinner
	streams map[*Stream]*C.headwater_stream
}

func (l *lender) explanation(e *Explanation) (*C.headwater_explanation, error) {
	originals := []*Row{&e.Result}
	for _, list := range [][]Row{e.Steps, e.Inputs} {
		for i := range list {
			originals = append(originals, &list[i])
		}
	}
	rows := make([]C.headwater_row, len(originals)+1) // so that an empty list has an address
	pin(&l.pinner, rows)
	lent := make(map[*Row]*C.headwater_row, len(originals))
	for i, row := range originals {
		lent[row] = &rows[i]
	}
	for i, row := range originals {
		if row.Stream == nil || len(row.values) != len(row.Stream.Columns) {
			return nil, invalid("a row of the explanation is empty")
		}
		parents := make([]*C.headwater_row, len(row.Parents))
		for j, parent := range row.Parents {
			if parents[j] = lent[parent]; parents[j] == nil {
				return nil, invalid("a parent of %v is not in the explanation", row.ID)
			}
		}
		rows[i] = l.row(row, parents)
	}
	return &C.headwater_explanation{
		result: &rows[0], steps: &rows[1], step_count: C.size_t(len(e.Steps)),
		inputs: &rows[1+len(e.Steps)], input_count: C.size_t(len(e.Inputs)),
	}, nil
}

func (l *lender) row(from *Row, parents []*C.headwater_row) C.headwater_row {
	values := make([]C.headwater_value, len(from.values))
	for i, cell := range from.values {
		values[i] = C.headwater_value{
			_type: C.headwater_type(cell.sql), integer: C.int64_t(cell.bits),
			real: C.double(math.Float64frombits(cell.bits)), text: pinnedText(&l.pinner, cell.text),
		}
	}
	row := C.headwater_row{
		id: C.headwater_id{
			stream: l.stream(from.Stream), number: C.uint64_t(from.ID.Number), partition: C.uint32_t(from.ID.Partition),
		},
		time: C.int64_t(from.Time.UnixMicro()), values: pin(&l.pinner, values),
		parents: pin(&l.pinner, parents), parent_count: C.size_t(len(parents)),
	}
	if from.Time.IsZero() {
		row.time = C.HEADWATER_NO_TIME
	}
	return row
}

func (l *lender) stream(from *Stream) *C.headwater_stream {
	if l.streams[from] == nil {
		fields := make([]C.headwater_field, len(from.Columns))
		for i, field := range from.Columns {
			fields[i] = field.pinned(&l.pinner)
		}
		l.streams[from] = pin(&l.pinner, []C.headwater_stream{{
			name: pinnedText(&l.pinner, from.Name), columns: pin(&l.pinner, fields), column_count: C.size_t(len(fields)),
			kind: C.headwater_stream_kind(from.Kind), time_column: C.int32_t(from.TimeColumn),
		}})
	}
	return l.streams[from]
}
