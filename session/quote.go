package session

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/stagelift/stagelift/session/sqlparse"
)

var bareName = regexp.MustCompile(`^[A-Z_][A-Z0-9_$]*$`)

// Ident spells a name for SQL, exactly as it is stored: quoted unless it needs no quotes.
func Ident(name string) string {
	if name != "_" && bareName.MatchString(name) && !sqlparse.Reserved(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Literal spells text as a string constant on one line. Control characters
// are escaped, so the statement is as safe to show as to run.
func Literal(text string) string {
	var b strings.Builder
	b.WriteByte('\'')
	for _, r := range text {
		switch {
		case r == '\\' || r == '\'':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case unsafeRune(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('\'')
	return b.String()
}

// Literals spells texts as a comma-separated list of string constants.
func Literals(texts []string) string {
	quoted := make([]string, len(texts))
	for i, t := range texts {
		quoted[i] = Literal(t)
	}
	return strings.Join(quoted, ", ")
}

var bareLocation = regexp.MustCompile(`^@[A-Za-z0-9_$.%~]+(/[A-Za-z0-9_.=]+(-[A-Za-z0-9_.=]+)*)*/?$`)

// StagePath spells a place on a stage. The stage is written as in SQL, without
// its @: `DB.S.LANDING`, `~` or `DB.S.%ORDERS`.
func StagePath(stage, path string) string {
	location := "@" + stage
	if path != "" {
		location += "/" + path
	}
	if bareLocation.MatchString(location) {
		return location
	}
	return Literal(location)
}
