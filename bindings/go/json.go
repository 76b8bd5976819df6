package headwater

import (
	"encoding/json"
	"math"
)

// MarshalJSON writes the row's fields, and its cells as the object Values. JSON has no number for
// NaN or an infinity, so those are the strings "NaN", "Infinity" and "-Infinity". A DECIMAL is a
// number with all its digits.
func (r Row) MarshalJSON() ([]byte, error) {
	type fields Row // without this method
	cells := make(map[string]any, len(r.values))
	for i, value := range r.values {
		cells[r.Stream.Columns[i].Name] = value.forJSON()
	}
	return json.Marshal(struct {
		fields
		Values map[string]any
	}{fields(r), cells})
}

func (v value) forJSON() any {
	if v.sql == TypeDecimal && json.Valid([]byte(v.text)) { // a rejected row may spell it otherwise
		return json.RawMessage(v.text)
	}
	boxed := v.boxed()
	switch number, _ := boxed.(float64); {
	case math.IsNaN(number):
		return "NaN"
	case math.IsInf(number, 1):
		return "Infinity"
	case math.IsInf(number, -1):
		return "-Infinity"
	}
	return boxed
}
