package headwater

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// member is a field of a struct row.
type member struct {
	name     string // of its column
	isTagged bool
	role     string // "", "event_time", "number" or such as "decimal(10,2)"
	goType   reflect.Type
	offset   uintptr
}

func membersOf(goType reflect.Type) ([]member, error) {
	if goType.Kind() != reflect.Struct {
		return nil, invalid("a row must be a struct, not %v", goType)
	}
	var members []member
	for i := range goType.NumField() {
		field := goType.Field(i)
		tag := field.Tag.Get("headwater")
		name, role, _ := strings.Cut(tag, ",")
		_, _, isDecimal := digitsOf(role)
		switch {
		case tag == "-":
		case field.Anonymous && tag == "" && field.Type.Kind() == reflect.Struct && !isTime(field.Type):
			embedded, err := membersOf(field.Type)
			if err != nil {
				return nil, err
			}
			for _, inner := range embedded {
				inner.offset += field.Offset
				members = append(members, inner)
			}
		case !field.IsExported():
		case role != "" && role != "event_time" && role != "number" && !isDecimal:
			return nil, invalid("%v.%s is tagged %q, but only decimal(p,s), event_time and number are known",
				goType, field.Name, role)
		case role == "number" && field.Type.Kind() != reflect.Uint64:
			return nil, invalid("%v.%s is the row's number, so it must be a uint64", goType, field.Name)
		case name != "":
			members = append(members, member{name, true, role, field.Type, field.Offset})
		default:
			members = append(members, member{snakeCase(field.Name), false, role, field.Type, field.Offset})
		}
	}
	return members, nil
}

var decimalRole = regexp.MustCompile(`^decimal\((\d\d?), ?(\d\d?)\)$`)

// digitsOf reads a role such as "decimal(10,2)". The library checks the range.
func digitsOf(role string) (precision, scale uint8, ok bool) {
	match := decimalRole.FindStringSubmatch(role)
	if match == nil {
		return 0, 0, false
	}
	p, _ := strconv.Atoi(match[1])
	s, _ := strconv.Atoi(match[2])
	return uint8(p), uint8(s), true
}

var wordBoundary = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll})`)

// snakeCase makes "meter_id" of "MeterID".
func snakeCase(name string) string {
	return strings.ToLower(wordBoundary.ReplaceAllString(name, "${1}${3}_${2}${4}"))
}

func (m member) matches(column Field) bool {
	if m.role == "number" || m.isTagged {
		return m.role != "number" && m.name == column.Name
	}
	return strings.EqualFold(strings.ReplaceAll(m.name, "_", ""), strings.ReplaceAll(column.Name, "_", ""))
}

// layout says where a struct keeps the columns of a stream.
type layout struct {
	goType  reflect.Type
	columns []columnField
	number  *member
}

type columnField struct {
	name      string
	converter *converter // nil if the struct has no field for the column
	offset    uintptr

	refusesZeroTime bool // it is the table's event time, as a time.Time
}

// layoutOf pairs columns with fields, and names the fields that are left over.
func layoutOf(goType reflect.Type, stream *Stream) (_ *layout, unused []string, err error) {
	members, err := membersOf(goType)
	if err != nil {
		return nil, nil, err
	}
	made := &layout{goType: goType, columns: make([]columnField, len(stream.Columns))}
	for _, member := range members {
		index := slices.IndexFunc(stream.Columns, func(column Field) bool { return column.Name == member.name })
		if index < 0 {
			index = slices.IndexFunc(stream.Columns, member.matches)
		}
		switch {
		case member.role == "number":
			made.number = &member
		case index < 0:
			unused = append(unused, member.name)
		case made.columns[index].converter != nil:
			return nil, nil, invalid("%v has two fields for column %s", goType, stream.Columns[index].Name)
		default:
			converter, err := converterFor(member.goType, stream.Columns[index])
			if err != nil {
				return nil, nil, err
			}
			refusesZeroTime := index == stream.TimeColumn && converter.holdsTime()
			made.columns[index] = columnField{stream.Columns[index].Name, converter, member.offset, refusesZeroTime}
		}
	}
	return made, unused, nil
}

// writerOf is the layout of structs that must fill every column.
func writerOf(goType reflect.Type, stream *Stream) (*layout, error) {
	made, _, err := layoutOf(goType, stream)
	if err != nil {
		return nil, err
	}
	for i, column := range made.columns {
		if column.converter == nil {
			return nil, invalid("%v has no field for column %s of %s", goType, stream.Columns[i].Name, stream.Name)
		}
	}
	return made, nil
}

// scannerOf is the layout of structs whose every field must be filled.
func scannerOf(goType reflect.Type, stream *Stream) (*layout, error) {
	if known, ok := stream.scanners.Load(goType); ok {
		return known.(*layout), nil
	}
	made, unused, err := layoutOf(goType, stream)
	if err != nil {
		return nil, err
	}
	if len(unused) > 0 {
		return nil, invalid("%s has no column %s, which %v needs", stream.Name, unused[0], goType)
	}
	stream.scanners.Store(goType, made)
	return made, nil
}

// addStructs turns structs into columns.
func (s *stagedBatch) addStructs(layout *layout, rows strided) error {
	field := func(offset uintptr) strided {
		if rows.count == 0 {
			return strided{}
		}
		return strided{unsafe.Add(rows.start, offset), rows.stride, rows.count}
	}
	for _, column := range layout.columns {
		v := s.begin(column.converter.sql)
		if err := column.converter.gather(v, field(column.offset)); err != nil {
			return about("column "+column.name, err)
		}
		if column.refusesZeroTime {
			v.nullZeroTimes()
		}
		s.add(v)
	}
	if layout.number != nil {
		s.addNumbers(field(layout.number.offset))
	}
	return nil
}

func elementsOf[T any](items []T) strided {
	return strided{unsafe.Pointer(first(items)), reflect.TypeFor[T]().Size(), len(items)}
}

// Scan fills the struct that `into` points to. Each of its fields needs a column; other columns
// are skipped.
func (r Row) Scan(into any) error {
	target := reflect.ValueOf(into)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return invalid("Scan needs a pointer to a struct, not %T", into)
	}
	if r.Stream == nil {
		return invalid("the row is empty")
	}
	layout, err := scannerOf(target.Type().Elem(), r.Stream)
	if err != nil {
		return err
	}
	start := target.UnsafePointer()
	for i, column := range layout.columns {
		if column.converter == nil {
			continue
		}
		if err := column.converter.store(unsafe.Add(start, column.offset), r.values[i]); err != nil {
			return about(r.ID.String()+", column "+column.name, err)
		}
	}
	if layout.number != nil {
		*(*uint64)(unsafe.Add(start, layout.number.offset)) = r.ID.Number
	}
	return nil
}
