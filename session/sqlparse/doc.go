// Package sqlparse is a lexer and parser for the Snowflake SQL that loading
// files needs. Lex and Split work on any Snowflake SQL. Parse knows a subset,
// and tells a statement outside it (UnsupportedError) from a wrong one
// (SyntaxError).
package sqlparse
