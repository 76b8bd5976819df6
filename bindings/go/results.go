package headwater

// #include <headwater.h>
import "C"

import (
	"iter"
	"time"
	"unsafe"
)

// Result is a row of an output, from a [Pipeline] or a [Cursor].
type Result struct {
	Row

	origin explainer
	index  int // among the results that were pulled with it
	turn   uint64
}

type explainer interface {
	explain(Result) (*Explanation, error)
}

// Why explains the result. Ask before the loop moves on, which lets go of the result's ancestors.
func (r Result) Why() (*Explanation, error) {
	if r.origin == nil {
		return nil, invalid("the result is empty")
	}
	return r.origin.explain(r)
}

// checkTurn is stricter than the library, so that no program comes to depend on a batch's size.
func (r Result) checkTurn(current uint64) error {
	if r.turn != current {
		return &Error{Code: ErrOutOfOrder, Message: r.ID.String() + " can only be explained before the next result is taken"}
	}
	return nil
}

// Results yields the results that are ready. It does not wait for more.
func (p *Pipeline) Results() iter.Seq2[Result, error] {
	return sequence(func() (result Result, ok bool, err error) {
		err = p.use(func(c *C.headwater_pipeline) error {
			p.turn++
			result, ok, err = p.results.pop(func() ([]Result, error) { return p.pull(c) })
			result.turn = p.turn
			return err
		})
		return result, ok, err
	}, nil)
}

func (p *Pipeline) pull(c *C.headwater_pipeline) ([]Result, error) {
	var pulled *C.headwater_results
	if err := check(C.headwater_pipeline_pull(c, &pulled)); pulled == nil {
		return nil, err
	}
	count := pulled.batch.row_count
	view, columns := p.catalog.copier().stream(pulled.view), lentColumns(&pulled.batch)
	times, numbers := unsafe.Slice(pulled.times, count), unsafe.Slice(pulled.batch.numbers, count)
	results := make([]Result, count)
	values := make([]value, 0, len(results)*len(columns))
	for i := range results {
		for column := range columns {
			values = append(values, columns[column].at(i))
		}
		results[i] = Result{origin: p, index: i, Row: Row{
			ID:   ID{Stream: view.Name, Number: uint64(numbers[i])},
			Time: timeOf(times[i]), Stream: view, values: values[i*len(columns):],
		}}
	}
	return results, nil
}

func (p *Pipeline) explain(result Result) (why *Explanation, err error) {
	err = p.use(func(c *C.headwater_pipeline) error {
		if err := result.checkTurn(p.turn); err != nil {
			return err
		}
		why, err = p.catalog.explain(func(made **C.headwater_explanation) *C.headwater_error {
			return C.headwater_pipeline_why(c, C.size_t(result.index), made)
		})
		return err
	})
	return why, err
}

// Reason says why a row was left out.
type Reason uint32

// The reasons for a [Rejection].
const (
	ReasonLate      Reason = C.HEADWATER_REASON_LATE
	ReasonFuture    Reason = C.HEADWATER_REASON_FUTURE
	ReasonMalformed Reason = C.HEADWATER_REASON_MALFORMED
	ReasonError     Reason = C.HEADWATER_REASON_ERROR // an expression or a function failed on it
)

func (r Reason) String() string { return nameOf(r, "", "late", "future", "malformed", "error") }

// Rejection is a row that was left out.
type Rejection struct {
	_ keyed

	Reason   Reason
	Stream   *Stream // the table or view that rejected it
	Inputs   []ID    // the row itself, or the inputs of a step
	Time     time.Time
	Message  string
	Lateness time.Duration // if late: the lateness that would have taken it
	MovedBy  ID            // if late: the row that moved the watermark, if a row did
}

// Rejections yields the rows that were left out since it last ran. They pile up until you take
// them, unless the option keep_rejections is false.
func (p *Pipeline) Rejections() iter.Seq2[Rejection, error] {
	return sequence(func() (rejection Rejection, ok bool, err error) {
		err = p.use(func(c *C.headwater_pipeline) error {
			rejection, ok, err = p.rejections.pop(func() ([]Rejection, error) { return p.pullRejections(c) })
			return err
		})
		return rejection, ok, err
	}, nil)
}

func (p *Pipeline) pullRejections(c *C.headwater_pipeline) ([]Rejection, error) {
	var pulled *C.headwater_rejection
	var count C.size_t
	if err := check(C.headwater_pipeline_pull_rejections(c, &pulled, &count)); err != nil {
		return nil, err
	}
	copier, rejections := p.catalog.copier(), make([]Rejection, count)
	for i, from := range unsafe.Slice(pulled, count) {
		to := &rejections[i]
		*to = Rejection{
			Reason: Reason(from.reason), Stream: copier.stream(from.stream), Time: timeOf(from.time),
			Message: goText(from.message), Lateness: durationOf(from.lateness), MovedBy: copier.id(from.moved_by),
		}
		for _, input := range unsafe.Slice(from.inputs, from.input_count) {
			to.Inputs = append(to.Inputs, copier.id(input))
		}
	}
	return rejections, nil
}
