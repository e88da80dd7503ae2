// Package variant reads and writes the JSON text that holds a VARIANT. Unlike
// encoding/json it follows Snowflake's lenient syntax and its rules for numbers:
// a decimal of up to 38 digits is exact, and any other number is a double.
package variant

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is a value's type, spelled as TYPEOF spells it.
type Kind string

// The kinds of value.
const (
	Null    Kind = "NULL_VALUE"
	Boolean Kind = "BOOLEAN"
	Integer Kind = "INTEGER"
	Decimal Kind = "DECIMAL"
	Double  Kind = "DOUBLE"
	String  Kind = "VARCHAR"
	Array   Kind = "ARRAY"
	Object  Kind = "OBJECT"
)

// Value is a parsed VARIANT.
type Value struct {
	Kind Kind
	// Text is a string's content, or the JSON of another scalar.
	Text string
	// Items are the elements of an array or the values of an object.
	Items []Value
	// Keys are an object's keys, sorted.
	Keys []string
}

// FromFloat returns f as a double, written with an exponent so that it stays one.
func FromFloat(f float64) Value {
	text := strconv.FormatFloat(f, 'e', 15, 64)
	switch back, _ := strconv.ParseFloat(text, 64); {
	case math.IsInf(f, 1):
		text = "Infinity"
	case math.IsInf(f, -1):
		text = "-Infinity"
	case back != f:
		text = strconv.FormatFloat(f, 'e', 16, 64)
	}
	return Value{Kind: Double, Text: text}
}

// Get returns an object's value for a string, or an array's element for an integer.
func (v Value) Get(index Value) (Value, bool) {
	switch {
	case v.Kind == Object && index.Kind == String:
		if i, found := slices.BinarySearch(v.Keys, index.Text); found {
			return v.Items[i], true
		}
	case v.Kind == Array && index.Kind == Integer:
		if i, err := strconv.Atoi(index.Text); err == nil && 0 <= i && i < len(v.Items) {
			return v.Items[i], true
		}
	}
	return Value{}, false
}

// JSON returns v without blanks, as TO_JSON does. Equal values give equal text.
func (v Value) JSON() string { return string(v.append(nil, "", "")) }

// Indented returns v as a result set shows it.
func (v Value) Indented() string { return string(v.append(nil, "\n", "  ")) }

func (v Value) append(b []byte, newline, indent string) []byte {
	if v.Kind == String {
		return appendQuoted(b, v.Text)
	}
	if v.Kind != Array && v.Kind != Object {
		return append(b, v.Text...)
	}
	brackets, inner := "[]", newline+indent
	if v.Kind == Object {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i, item := range v.Items {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(b, inner...)
		if v.Kind == Object {
			b = append(appendQuoted(b, v.Keys[i]), ':')
			if indent != "" {
				b = append(b, ' ')
			}
		}
		b = item.append(b, inner, indent)
	}
	if len(v.Items) > 0 {
		b = append(b, newline...)
	}
	return append(b, brackets[1])
}

// Quote returns s as a JSON string.
func Quote(s string) string { return string(appendQuoted(nil, s)) }

const (
	escapedBytes  = "\"\\\b\f\n\r\t"
	escapeLetters = `"\bfnrt`
)

func appendQuoted(b []byte, s string) []byte {
	const hex = "0123456789ABCDEF"
	b = append(b, '"')
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			b = append(b, c)
		} else if j := strings.IndexByte(escapedBytes, c); j >= 0 {
			b = append(b, '\\', escapeLetters[j])
		} else {
			b = append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(b, '"')
}
