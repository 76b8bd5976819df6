package headwater

// #include <headwater.h>
import "C"

import (
	"iter"
	"unsafe"
)

// Result is a row of an output, from a [Pipeline] or a [Cursor].
type Result struct {
	Row

	origin explainer
	index  int // among the results that were pulled with it
	loop   *loop
	serial uint64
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

// Results yields the results that are ready. It does not wait for more. Loops in several
// goroutines share the results out among them.
func (p *Pipeline) Results() iter.Seq2[Result, error] {
	return results(func(own *loop) (result Result, ok bool, err error) {
		err = p.use(func(c *C.headwater_pipeline) error {
			p.loops.advance(own)
			result, ok, err = p.results.pop(func() ([]Result, error) {
				p.loops.copyExplanations(p.whyRow)
				return p.pull(c)
			})
			if ok {
				result = p.loops.give(own, result)
			}
			return err
		})
		return result, ok, err
	})
}

func (p *Pipeline) pull(c *C.headwater_pipeline) ([]Result, error) {
	var pulled *C.headwater_results
	if err := check(C.headwater_pipeline_pull(c, &pulled)); pulled == nil {
		return nil, err
	}
	return p.copyResults(pulled), nil
}

func (p *Pipeline) copyResults(pulled *C.headwater_results) []Result {
	count := pulled.batch.row_count
	view, columns := p.streamCache.copier().stream(pulled.view), borrowedColumns(&pulled.batch)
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
	return results
}

func (p *Pipeline) explain(result Result) (why *Explanation, err error) {
	err = p.use(func(*C.headwater_pipeline) error {
		why, err = p.loops.why(result, p.whyRow)
		return err
	})
	return why, err
}

// whyRow explains one of the results that were pulled last. The caller holds the lock.
func (p *Pipeline) whyRow(index int) (*Explanation, error) {
	return p.streamCache.explain(func(made **C.headwater_explanation) *C.headwater_error {
		return C.headwater_pipeline_why(p.c.pointer, C.size_t(index), made)
	})
}
