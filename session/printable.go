package session

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes text safe for one line of a terminal: control characters,
// escapes and marks that reorder text become visible, inert symbols.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
			return '↵'
		case r < 0x20:
			return 0x2400 + r // Unicode's pictures of the control codes.
		case unsafeRune(r):
			return utf8.RuneError
		}
		return r
	}, text)
}

// unsafeRune reports whether r is a control character, a line separator or a mark that reorders text.
func unsafeRune(r rune) bool {
	return unicode.IsControl(r) || r >= 0x2028 && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}
