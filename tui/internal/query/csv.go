package query

import (
	"bufio"
	"io"
	"regexp"
	"strings"
)

// csvWriter writes RFC 4180 records. Unlike encoding/csv, it can tell NULL, an empty
// field, from the empty text, which is two quotes.
type csvWriter struct {
	out *bufio.Writer
	// formulas counts the values that were given an apostrophe.
	formulas int
}

func newCSV(w io.Writer) *csvWriter { return &csvWriter{out: bufio.NewWriter(w)} }

var negativeNumber = regexp.MustCompile(`^-[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$`)

// isFormula reports whether a spreadsheet would run text.
func isFormula(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, " \t\r\n"), "=+-@") == 0 && !negativeNumber.MatchString(text)
}

func (w *csvWriter) record(cells []*string) error {
	fields := make([]string, len(cells))
	for i, cell := range cells {
		if cell == nil {
			continue
		}
		text := *cell
		if isFormula(text) {
			text = "'" + text
			w.formulas++
		}
		// Some spreadsheets split at semicolons and tabs too.
		if text == "" || strings.ContainsAny(text, ",\"\r\n;\t") || strings.TrimSpace(text) != text {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		fields[i] = text
	}
	_, err := w.out.WriteString(strings.Join(fields, ",") + "\n")
	return err
}
