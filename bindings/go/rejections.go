package headwater

// #include <headwater.h>
import "C"

import (
	"iter"
	"time"
	"unsafe"
)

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
	Row      *Row          // the table's row with its cells; nil for a step, or a row that you could not read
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
	copier, rejections := p.streamCache.copier(), make([]Rejection, count)
	for i, from := range unsafe.Slice(pulled, count) {
		to := &rejections[i]
		*to = Rejection{
			Reason: Reason(from.reason), Stream: copier.stream(from.stream), Time: timeOf(from.time),
			Message: goText(from.message), Lateness: durationOf(from.lateness), MovedBy: copier.id(from.moved_by),
		}
		var row *C.headwater_row
		if err := check(C.headwater_pipeline_rejected_row(c, C.size_t(i), &row)); err != nil {
			return nil, err
		}
		if row != nil {
			to.Row = &copier.rows(row, 1)[0]
		}
		for _, input := range unsafe.Slice(from.inputs, from.input_count) {
			to.Inputs = append(to.Inputs, copier.id(input))
		}
	}
	return rejections, nil
}
