package headwater

import (
	"math"
	"reflect"
	"time"
	"unsafe"
)

// load reads one value, whose text is borrowed. It is a switch because a call through a func value
// would make the compiler move every pushed row to the heap.
func (c *converter) load(from unsafe.Pointer) (value, error) {
	var bits uint64
	switch c.kind {
	case reflect.Int:
		bits = uint64(*(*int)(from))
	case reflect.Int8:
		bits = uint64(*(*int8)(from))
	case reflect.Int16:
		bits = uint64(*(*int16)(from))
	case reflect.Int32:
		bits = uint64(*(*int32)(from))
	case reflect.Int64, reflect.Float64:
		bits = *(*uint64)(from)
	case reflect.Bool, reflect.Uint8:
		bits = uint64(*(*uint8)(from))
	case reflect.Uint16:
		bits = uint64(*(*uint16)(from))
	case reflect.Uint32:
		bits = uint64(*(*uint32)(from))
	case reflect.Uint:
		return bigintOf(uint64(*(*uint)(from)))
	case reflect.Uint64:
		return bigintOf(*(*uint64)(from))
	case reflect.Float32:
		bits = math.Float64bits(float64(*(*float32)(from)))
	case reflect.String:
		return value{sql: c.sql, text: *(*string)(from)}, nil
	case reflect.Slice:
		bytes := *(*[]byte)(from)
		return value{sql: c.sql, text: unsafe.String(unsafe.SliceData(bytes), len(bytes))}, nil
	case reflect.Pointer:
		if target := *(*unsafe.Pointer)(from); target != nil {
			return c.inner.load(target)
		}
		return value{}, nil
	case reflect.Struct:
		if !c.nullable {
			timestamp, err := timestampOf(*(*time.Time)(from))
			return value{sql: c.sql, bits: uint64(timestamp)}, err
		}
		if *(*bool)(unsafe.Add(from, c.validAt)) {
			return c.inner.load(from)
		}
		return value{}, nil
	}
	return value{sql: c.sql, bits: bits}, nil
}

func bigintOf(number uint64) (value, error) {
	if number > math.MaxInt64 {
		return value{}, invalid("%d is too large for BIGINT", number)
	}
	return value{sql: TypeBigint, bits: number}, nil
}

// isWord says that the Go value's eight bytes are the library's too.
func (c *converter) isWord() bool { return c.native && c.sql != TypeBoolean }

// gather appends values to a column.
func (c *converter) gather(to *columnBuilder, from strided) error {
	if c.isWord() {
		words := to.addWords(from.count)
		for i := range words {
			words[i] = *(*uint64)(from.at(i))
		}
		return nil
	}
	for i := range from.count {
		value, err := c.load(from.at(i))
		if err == nil {
			err = to.add(value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// store writes one value.
func (c *converter) store(to unsafe.Pointer, from value) error {
	if c.isWord() && from.sql != typeNull {
		*(*uint64)(to) = from.bits
		return nil
	}
	target := reflect.NewAt(c.goType, to).Elem()
	switch number, float := int64(from.bits), math.Float64frombits(from.bits); {
	case from.sql == typeNull && !c.nullable:
		return invalid("it is NULL, which only a pointer or a Null type of database/sql can hold")
	case from.sql == typeNull:
		target.SetZero()
	case c.kind == reflect.Pointer:
		*(*unsafe.Pointer)(to) = reflect.New(c.inner.goType).UnsafePointer()
		return c.inner.store(target.UnsafePointer(), from)
	case c.nullable:
		*(*bool)(unsafe.Add(to, c.validAt)) = true
		return c.inner.store(to, from)
	case c.kind == reflect.Struct:
		*(*time.Time)(to) = Timestamp(number).Time()
	case c.kind == reflect.Bool:
		target.SetBool(number != 0)
	case c.kind == reflect.String:
		target.SetString(from.text)
	case c.kind == reflect.Slice:
		*(*[]byte)(to) = []byte(from.text)
	case target.CanFloat():
		if c.kind == reflect.Float32 && math.IsInf(float64(float32(float)), 0) && !math.IsInf(float, 0) {
			return invalid("%g does not fit in %v", float, c.kind)
		}
		target.SetFloat(float)
	case target.CanInt() && !target.OverflowInt(number):
		target.SetInt(number)
	case target.CanUint() && number >= 0 && !target.OverflowUint(from.bits):
		target.SetUint(from.bits)
	default:
		return invalid("%d does not fit in %v", number, c.kind)
	}
	return nil
}
