package sqlparse

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// TokenKind tells the tokens apart.
type TokenKind int

// The kinds of token.
const (
	EOF         TokenKind = iota // never returned by Lex
	Word                         // a keyword or an unquoted identifier
	QuotedIdent                  // "name"
	String                       // 'text' or $$text$$
	Number                       // 1, 1.5, .5e3
	Dollar                       // $1, or a session variable such as $name
	StagePath                    // @stage/path
	URL                          // an unquoted file:///path or s3://bucket/path
	Symbol                       // an operator or punctuation
)

// Token is one unit of SQL text.
type Token struct {
	Kind TokenKind
	// Text is the token as written.
	Text string
	// Value is a Word in upper case, or a String or QuotedIdent without its quotes
	// and escapes. For other kinds it equals Text.
	Value string
	// Pos and End are byte offsets: Text is sql[Pos:End].
	Pos, End int
}

// Lex returns the tokens of any Snowflake SQL, without blanks and comments.
// It fails only on an unclosed string, identifier or comment.
func Lex(sql string) ([]Token, error) {
	var tokens []Token
	for i := 0; i < len(sql); {
		if n := blankLength(sql[i:]); n > 0 {
			i += n
			continue
		}
		kind, n, value := scan(sql[i:])
		if n == 0 {
			return nil, &SyntaxError{Pos: newLocator(sql).at(len(sql)), Unexpected: "<EOF>"}
		}
		text := sql[i : i+n]
		if kind != String && kind != QuotedIdent {
			value = text
		}
		if kind == Word {
			value = strings.ToUpper(text)
		}
		tokens = append(tokens, Token{Kind: kind, Text: text, Value: value, Pos: i, End: i + n})
		i += n
	}
	return tokens, nil
}

// Split cuts a script into statements, without their semicolons and the comments
// between them. A Snowflake Scripting block must be inside $$, as for any driver.
func Split(script string) ([]string, error) {
	tokens, err := Lex(script)
	if err != nil {
		return nil, err
	}
	var statements []string
	first := 0
	for i := 0; i <= len(tokens); i++ {
		if i < len(tokens) && tokens[i].Text != ";" {
			continue
		}
		if i > first {
			statements = append(statements, script[tokens[first].Pos:tokens[i-1].End])
		}
		first = i + 1
	}
	return statements, nil
}

const blanks = " \t\r\n\f\v"

// blankLength measures the blank or whole comment that starts s.
func blankLength(s string) int {
	switch {
	case strings.IndexByte(blanks, s[0]) >= 0:
		return 1
	case strings.HasPrefix(s, "--"), strings.HasPrefix(s, "//"):
		return lengthBefore(s, "\r\n")
	case strings.HasPrefix(s, "/*"):
		if end := strings.Index(s[2:], "*/"); end >= 0 {
			return end + 4
		}
	}
	return 0
}

func lengthBefore(s, stops string) int {
	if i := strings.IndexAny(s, stops); i >= 0 {
		return i
	}
	return len(s)
}

// scan measures the token that starts s. The length is 0 if the token is not closed.
func scan(s string) (kind TokenKind, length int, value string) {
	switch c := s[0]; {
	case strings.HasPrefix(s, "/*"):
		return Symbol, 0, ""
	case c == '\'':
		length, value = scanString(s)
		return String, length, value
	case c == '"':
		length, value = scanQuotedIdent(s)
		return QuotedIdent, length, value
	case strings.HasPrefix(s, "$$"):
		if body, _, closed := strings.Cut(s[2:], "$$"); closed {
			return String, len(body) + 4, body
		}
		return String, 0, ""
	case c == '$' && len(s) > 1 && (isDigit(s[1]) || isLetter(s[1])):
		return Dollar, wordLength(s), ""
	case c == '@':
		return StagePath, stagePathLength(s), ""
	case isLetter(c):
		n := wordLength(s)
		if strings.HasPrefix(s[n:], "://") {
			return URL, lengthBefore(s, blanks+";"), ""
		}
		return Word, n, ""
	case isDigit(c), c == '.' && len(s) > 1 && isDigit(s[1]):
		return Number, numberLength(s), ""
	}
	for _, symbol := range [...]string{"::", "=>", "<=", ">=", "<>", "!=", "||", "->>", "->"} {
		if strings.HasPrefix(s, symbol) {
			return Symbol, len(symbol), ""
		}
	}
	_, size := utf8.DecodeRuneInString(s)
	return Symbol, size, ""
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func wordLength(s string) int {
	n := 1
	for n < len(s) && (isLetter(s[n]) || isDigit(s[n]) || s[n] == '$') {
		n++
	}
	return n
}

func numberLength(s string) int {
	digitsFrom := func(i int) int {
		for i < len(s) && isDigit(s[i]) {
			i++
		}
		return i
	}
	n := digitsFrom(0)
	if n < len(s) && s[n] == '.' {
		n = digitsFrom(n + 1)
	}
	if n+1 < len(s) && s[n]|0x20 == 'e' {
		start := n + 1
		if s[start] == '+' || s[start] == '-' {
			start++
		}
		if end := digitsFrom(start); end > start {
			return end
		}
	}
	return n
}

// stagePathLength measures @name/path, whose name may have quoted parts.
func stagePathLength(s string) int {
	const stops = blanks + ";,()'"
	for n := 1; n < len(s); n++ {
		switch {
		case s[n] == '/':
			return n + lengthBefore(s[n:], stops)
		case s[n] == '"':
			quoted, _ := scanQuotedIdent(s[n:])
			if quoted == 0 {
				return 0
			}
			n += quoted - 1
		case strings.IndexByte(stops, s[n]) >= 0:
			return n
		}
	}
	return len(s)
}

func scanQuotedIdent(s string) (length int, value string) {
	for i := 1; i < len(s); i++ {
		if s[i] != '"' {
			continue
		}
		if i+1 == len(s) || s[i+1] != '"' {
			return i + 1, strings.ReplaceAll(s[1:i], `""`, `"`)
		}
		i++
	}
	return 0, ""
}

func scanString(s string) (length int, value string) {
	var b strings.Builder
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == '\\' && i+1 < len(s):
			i += unescape(&b, s[i+1:])
		case s[i] != '\'':
			b.WriteByte(s[i])
		case i+1 < len(s) && s[i+1] == '\'':
			b.WriteByte('\'')
			i++
		default:
			return i + 1, b.String()
		}
	}
	return 0, ""
}

// unescape writes the character that s stands for after a backslash, and
// returns how many bytes of s it used. An unknown escape loses its backslash.
func unescape(b *strings.Builder, s string) int {
	if r, ok := escapedCode(s, "u", 4, 16); ok {
		low, _ := escapedCode(s[5:], `\u`, 4, 16)
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			b.WriteRune(pair)
			return 11
		}
		b.WriteRune(r)
		return 5
	}
	r, ok := escapedCode(s, "x", 2, 16)
	if !ok {
		r, ok = escapedCode(s, "", 3, 8)
	}
	if ok {
		b.WriteRune(r)
		return 3
	}
	if i := strings.IndexByte("bfnrt0", s[0]); i >= 0 {
		b.WriteByte("\b\f\n\r\t\x00"[i])
	} else {
		b.WriteByte(s[0])
	}
	return 1
}

// escapedCode reads a character's number, written as prefix and so many digits, at the start of s.
func escapedCode(s, prefix string, digits, base int) (rune, bool) {
	s, ok := strings.CutPrefix(s, prefix)
	if !ok || len(s) < digits {
		return 0, false
	}
	n, err := strconv.ParseUint(s[:digits], base, 16)
	return rune(n), err == nil
}

// locator turns byte offsets into positions. It goes on from its last answer, so
// that a statement of one long line is not counted again for every column.
type locator struct {
	sql    string
	offset int
	pos    Pos
}

func newLocator(sql string) *locator { return &locator{sql: sql, pos: Pos{Line: 1}} }

func (l *locator) at(offset int) Pos {
	if offset < l.offset {
		*l = *newLocator(l.sql)
	}
	for _, r := range l.sql[l.offset:offset] {
		l.pos.Column++
		if r == '\n' {
			l.pos = Pos{Line: l.pos.Line + 1}
		}
	}
	l.offset = offset
	return l.pos
}
