package headwater

import (
	"fmt"
	"reflect"
)

// Scalar offers a Go function to the query, to be called on many rows at once. It takes a slice for
// each argument, and returns a slice of the same length and, if it can fail, an error:
//
//	headwater.Scalar("kwh", func(wh []int64) []float64 { ... })
//
// Elements have the types of a struct row's fields. A row with NULL for an argument that is not a
// pointer gives NULL without being passed. The function must depend on its arguments alone: after
// an error or a panic it is tried on fewer rows, and only those it cannot take are rejected.
func Scalar(name string, closure any) Option {
	return Option{function: &function{name: name, closure: reflect.ValueOf(closure)}}
}

// Aggregate is like [Scalar], but gets a group's rows when its window closes, and returns one value:
//
//	headwater.Aggregate("median", func(wh []int64) (float64, error) { ... })
//
// Rows with NULL for an argument that is not a pointer are left out. If all are, it gives NULL.
func Aggregate(name string, closure any) Option {
	return Option{function: &function{name: name, closure: reflect.ValueOf(closure), isAggregate: true}}
}

type function struct {
	name        string
	closure     reflect.Value
	isAggregate bool

	set       *functionSet
	arguments []*converter
	result    *converter
}

// inspect reads the SQL types from the closure's signature.
func (f *function) inspect() (err error) {
	if f.closure.Kind() != reflect.Func || f.closure.IsNil() {
		return invalid("it must be a func")
	}
	signature := f.closure.Type()
	if signature.NumIn() == 0 || signature.IsVariadic() {
		return invalid("it must take one or more slices, but is a %v", signature)
	}
	for i := range signature.NumIn() {
		converter, err := elementConverter(signature.In(i))
		if err != nil {
			return err
		}
		f.arguments = append(f.arguments, converter)
	}
	switch results := signature.NumOut(); {
	case results != 1 && (results != 2 || signature.Out(1) != reflect.TypeFor[error]()):
		err = invalid("it must return its answer and at most an error, but is a %v", signature)
	case f.isAggregate:
		f.result, err = converterOf(signature.Out(0))
	default:
		f.result, err = elementConverter(signature.Out(0))
	}
	return err
}

func elementConverter(column reflect.Type) (*converter, error) {
	if column.Kind() != reflect.Slice {
		return nil, invalid("it works on columns, so %v must be a slice", column)
	}
	return converterOf(column.Elem())
}

// evaluate puts the function's answer for some rows in the column.
func (f *function) evaluate(columns []borrowedColumn, rows int, to *columnBuilder) error {
	skipped, passed := f.skippedRows(columns, rows)
	if passed == 0 {
		if f.isAggregate {
			rows = 1
		}
		for range rows {
			to.addNull()
		}
		return nil
	}
	answer, err := f.apply(columns, skipped, passed)
	switch {
	case err != nil:
		return err
	case f.isAggregate:
		addressable := reflect.New(answer.Type())
		addressable.Elem().Set(answer)
		return f.result.gather(to, strided{start: addressable.UnsafePointer(), count: 1})
	case answer.Len() != passed:
		return fmt.Errorf("it returned %d values for %d rows", answer.Len(), passed)
	case passed == rows:
		return f.result.gather(to, stridedOf(answer))
	}
	values, next := stridedOf(answer), 0
	for _, isSkipped := range skipped {
		if isSkipped {
			to.addNull()
			continue
		}
		if err := f.result.gather(to, strided{start: values.at(next), count: 1}); err != nil {
			return err
		}
		next++
	}
	return nil
}

// skippedRows flags the rows with a NULL that the closure could not be given.
func (f *function) skippedRows(columns []borrowedColumn, rows int) (skipped []bool, passed int) {
	skipped, passed = make([]bool, rows), rows
	for i := range columns {
		if f.arguments[i].nullable || columns[i].nulls == nil {
			continue
		}
		for row := range rows {
			if columns[i].isNull(row) && !skipped[row] {
				skipped[row] = true
				passed--
			}
		}
	}
	return skipped, passed
}

// apply calls the closure on copies of the columns, which it is free to sort or keep.
func (f *function) apply(columns []borrowedColumn, skipped []bool, passed int) (reflect.Value, error) {
	arguments := make([]reflect.Value, len(columns))
	for i, converter := range f.arguments {
		arguments[i] = reflect.MakeSlice(f.closure.Type().In(i), passed, passed)
		values, next := stridedOf(arguments[i]), 0
		for row, isSkipped := range skipped {
			if isSkipped {
				continue
			}
			if err := converter.store(values.at(next), columns[i].at(row)); err != nil {
				return reflect.Value{}, err
			}
			next++
		}
	}
	answers := f.closure.Call(arguments)
	if len(answers) == 2 && !answers[1].IsNil() {
		return reflect.Value{}, answers[1].Interface().(error)
	}
	return answers[0], nil
}
