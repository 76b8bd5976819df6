package headwater

import (
	"reflect"
	"time"
	"unsafe"
)

// converter converts between one Go type and its SQL type. Reflection picks it once; after that, memory
// is read and written directly.
type converter struct {
	sql      Type
	kind     reflect.Kind // Struct is a time.Time, unless it is nullable
	nullable bool         // a pointer, or a struct such as sql.NullString
	native   bool         // a slice of the Go type is a column as it stands
	inner    *converter   // if nullable: that of its value
	validAt  uintptr      // of a nullable struct: the offset of its field Valid
	goType   reflect.Type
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

func converterOf(goType reflect.Type) (*converter, error) {
	c := &converter{kind: goType.Kind(), goType: goType}
	switch kind := c.kind; {
	case goType == reflect.TypeFor[Timestamp]():
		c.sql, c.native = TypeTimestamp, true
	case isTime(goType):
		c.sql = TypeTimestamp
	case kind == reflect.Bool:
		c.sql, c.native = TypeBoolean, true
	case kind >= reflect.Int && kind <= reflect.Uint64:
		c.sql, c.native = TypeBigint, kind <= reflect.Int64 && goType.Size() == 8
	case kind == reflect.Float32 || kind == reflect.Float64:
		c.sql, c.native = TypeDouble, kind == reflect.Float64
	case kind == reflect.String:
		c.sql = TypeText
	case kind == reflect.Slice && goType.Elem().Kind() == reflect.Uint8:
		c.sql = TypeBytea
	case kind == reflect.Pointer && goType.Elem().Kind() != reflect.Pointer:
		return c.nullableOf(goType.Elem())
	case isNullStruct(goType):
		c.validAt = goType.Field(1).Offset
		return c.nullableOf(goType.Field(0).Type)
	default:
		return nil, invalid("no SQL type holds a %v", goType)
	}
	return c, nil
}

func (c *converter) nullableOf(inner reflect.Type) (_ *converter, err error) {
	if c.inner, err = converterOf(inner); err != nil {
		return nil, err
	}
	c.sql, c.nullable = c.inner.sql, true
	return c, nil
}

// converterFor is converterOf for values that must suit a column.
func converterFor(goType reflect.Type, column Field) (*converter, error) {
	converter, err := converterOf(goType)
	if err == nil && converter.sql == TypeText && column.Type == TypeDecimal {
		for c := converter; c != nil; c = c.inner {
			c.sql = TypeDecimal
		}
	}
	if err == nil && converter.sql != column.Type {
		err = invalid("it is %v, but %v is %v", column.Type, goType, converter.sql)
	}
	return converter, about("column "+column.Name, err)
}

// holdsTime says that a value is a time.Time, whose zero value means that none was set.
func (c *converter) holdsTime() bool {
	if c.nullable {
		return c.inner.holdsTime()
	}
	return c.kind == reflect.Struct
}

func isTime(goType reflect.Type) bool {
	return goType.Kind() == reflect.Struct && goType.ConvertibleTo(reflect.TypeFor[time.Time]())
}

// isNullStruct goes by shape, which covers every Null type of database/sql without importing it.
func isNullStruct(goType reflect.Type) bool {
	return goType.Kind() == reflect.Struct && goType.NumField() == 2 &&
		goType.Field(0).IsExported() && goType.Field(0).Type.Kind() != reflect.Pointer &&
		goType.Field(1).Name == "Valid" && goType.Field(1).Type.Kind() == reflect.Bool
}
