package sqlparse

import "fmt"

// SyntaxError is text that Snowflake would refuse with error 001003 (42000).
type SyntaxError struct {
	Pos Pos
	// Unexpected is the token at Pos, or "<EOF>".
	Unexpected string
	// Reason is set when the text is refused for something other than the token.
	Reason string
}

// Error words the fault as Snowflake does after "SQL compilation error:".
func (e *SyntaxError) Error() string {
	if e.Reason != "" {
		return fmt.Sprintf("syntax error line %d at position %d %s.", e.Pos.Line, e.Pos.Column, e.Reason)
	}
	return fmt.Sprintf("syntax error line %d at position %d unexpected '%s'.", e.Pos.Line, e.Pos.Column, e.Unexpected)
}

// UnsupportedError is SQL that Snowflake may well accept, but that this parser does not know.
type UnsupportedError struct {
	Pos     Pos
	Feature string
}

// Error names the feature.
func (e *UnsupportedError) Error() string {
	return e.Feature + " is not supported by the local engine"
}
