package headwater

import (
	"math"
	"reflect"
	"time"
	"unsafe"
)

// cell converts between one Go type and its SQL type. Reflection picks it once; after that, memory
// is read and written directly.
type cell struct {
	sql      Type
	nullable bool
	native   bool // a slice of the Go type is a column as it stands
	gather   func(to *vector, from strided) error
	store    func(to unsafe.Pointer, from value) error // never given NULL unless nullable
}

// strided is a run of values at equal distances: a slice's elements, or one field of each.
type strided struct {
	start  unsafe.Pointer
	stride uintptr
	count  int
}

func stridedOf(slice reflect.Value) strided {
	return strided{slice.UnsafePointer(), slice.Type().Elem().Size(), slice.Len()}
}

func (s strided) at(i int) unsafe.Pointer { return unsafe.Add(s.start, uintptr(i)*s.stride) }

var cellsByKind = map[reflect.Kind]*cell{
	reflect.Bool:    {sql: TypeBoolean, native: true, gather: gatherBools, store: storeBool},
	reflect.Int:     integerCell[int](TypeBigint),
	reflect.Int8:    integerCell[int8](TypeBigint),
	reflect.Int16:   integerCell[int16](TypeBigint),
	reflect.Int32:   integerCell[int32](TypeBigint),
	reflect.Int64:   integerCell[int64](TypeBigint),
	reflect.Uint:    integerCell[uint](TypeBigint),
	reflect.Uint8:   integerCell[uint8](TypeBigint),
	reflect.Uint16:  integerCell[uint16](TypeBigint),
	reflect.Uint32:  integerCell[uint32](TypeBigint),
	reflect.Uint64:  integerCell[uint64](TypeBigint),
	reflect.Float32: floatCell[float32](),
	reflect.Float64: floatCell[float64](),
	reflect.String:  textCell[string](TypeText),
}

func cellOf(goType reflect.Type) (*cell, error) {
	switch kind := goType.Kind(); {
	case goType == reflect.TypeFor[Timestamp]():
		return integerCell[int64](TypeTimestamp), nil
	case isTime(goType):
		return &cell{sql: TypeTimestamp, gather: gatherTimes, store: storeTime}, nil
	case kind == reflect.Slice && goType.Elem().Kind() == reflect.Uint8:
		return textCell[[]byte](TypeBytea), nil
	case kind == reflect.Pointer && goType.Elem().Kind() != reflect.Pointer:
		return pointerCell(goType.Elem())
	case cellsByKind[kind] != nil:
		return cellsByKind[kind], nil
	}
	return nil, invalid("no SQL type holds a %v", goType)
}

// cellFor is cellOf for values that must suit a column.
func cellFor(goType reflect.Type, column Field) (*cell, error) {
	cell, err := cellOf(goType)
	if err == nil && cell.sql != column.Type {
		err = invalid("it is %v, but %v is %v", column.Type, goType, cell.sql)
	}
	return cell, about("column "+column.Name, err)
}

func isTime(goType reflect.Type) bool {
	return goType.Kind() == reflect.Struct && goType.ConvertibleTo(reflect.TypeFor[time.Time]())
}

func (c *cell) set(to unsafe.Pointer, from value) error {
	if from.sql == typeNull && !c.nullable {
		return invalid("it is NULL, which only a pointer can hold")
	}
	return c.store(to, from)
}

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

func integerCell[T integer](sql Type) *cell {
	isSigned := ^T(0) < 0
	return &cell{
		sql:    sql,
		native: isSigned && unsafe.Sizeof(T(0)) == 8,
		gather: func(to *vector, from strided) error {
			words := to.addWords(from.count)
			for i := range words {
				words[i] = uint64(*(*T)(from.at(i)))
				if !isSigned && words[i] > math.MaxInt64 {
					return invalid("%d is too large for BIGINT", words[i])
				}
			}
			return nil
		},
		store: func(to unsafe.Pointer, from value) error {
			number := int64(from.bits)
			if int64(T(number)) != number || number < 0 && !isSigned {
				return invalid("%d does not fit in %T", number, T(0))
			}
			*(*T)(to) = T(number)
			return nil
		},
	}
}

func floatCell[T float32 | float64]() *cell {
	return &cell{
		sql:    TypeDouble,
		native: unsafe.Sizeof(T(0)) == 8,
		gather: func(to *vector, from strided) error {
			words := to.addWords(from.count)
			for i := range words {
				words[i] = math.Float64bits(float64(*(*T)(from.at(i))))
			}
			return nil
		},
		store: func(to unsafe.Pointer, from value) error {
			number := math.Float64frombits(from.bits)
			if math.IsInf(float64(T(number)), 0) && !math.IsInf(number, 0) {
				return invalid("%g does not fit in %T", number, T(0))
			}
			*(*T)(to) = T(number)
			return nil
		},
	}
}

func textCell[T string | []byte](sql Type) *cell {
	return &cell{
		sql: sql,
		gather: func(to *vector, from strided) error {
			for i := range from.count {
				text := *(*T)(from.at(i))
				if uint64(len(to.bytes))+uint64(len(text)) > math.MaxUint32 {
					return &Error{Code: ErrLimit, Message: "a batch holds at most 4 GiB in one column"}
				}
				to.bytes = append(to.bytes, text...)
				to.endText()
			}
			return nil
		},
		store: func(to unsafe.Pointer, from value) error {
			*(*T)(to) = T(from.text)
			return nil
		},
	}
}

func pointerCell(target reflect.Type) (*cell, error) {
	inner, err := cellOf(target)
	if err != nil {
		return nil, err
	}
	return &cell{
		sql:      inner.sql,
		nullable: true,
		gather: func(to *vector, from strided) error {
			for i := range from.count {
				if pointer := *(*unsafe.Pointer)(from.at(i)); pointer == nil {
					to.addNull()
				} else if err := inner.gather(to, strided{start: pointer, count: 1}); err != nil {
					return err
				}
			}
			return nil
		},
		store: func(to unsafe.Pointer, from value) error {
			if from.sql == typeNull {
				*(*unsafe.Pointer)(to) = nil
				return nil
			}
			pointer := reflect.New(target).UnsafePointer()
			*(*unsafe.Pointer)(to) = pointer
			return inner.store(pointer, from)
		},
	}, nil
}

func gatherBools(to *vector, from strided) error {
	for i := range from.count {
		to.bytes = append(to.bytes, *(*byte)(from.at(i)))
	}
	to.rows += from.count
	return nil
}

func storeBool(to unsafe.Pointer, from value) error {
	*(*bool)(to) = from.bits != 0
	return nil
}

func gatherTimes(to *vector, from strided) error {
	words := to.addWords(from.count)
	for i := range words {
		timestamp, err := timestampOf(*(*time.Time)(from.at(i)))
		if err != nil {
			return err
		}
		words[i] = uint64(timestamp)
	}
	return nil
}

func storeTime(to unsafe.Pointer, from value) error {
	*(*time.Time)(to) = Timestamp(from.bits).Time()
	return nil
}
