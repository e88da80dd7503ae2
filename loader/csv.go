package loader

import (
	"bufio"
	"encoding/json"
	"io"
	"regexp"
	"strings"

	"github.com/stagelift/stagelift/session"
)

// CSV writes a query's result as RFC 4180 records that no spreadsheet will run. Unlike
// encoding/csv, it can tell NULL, an empty field, from the empty text, which is two quotes.
type CSV struct {
	// Formulas counts the values that were given an apostrophe.
	Formulas int

	out     *bufio.Writer
	columns []session.Column
}

// NewCSV begins with the header line.
func NewCSV(w io.Writer, columns []session.Column) *CSV {
	c, names := &CSV{out: bufio.NewWriter(w), columns: columns}, make([]string, len(columns))
	for i, column := range columns {
		names[i] = c.field(column.Name)
	}
	_ = c.record(names) // The writer keeps its first error for Write and Flush.
	return c
}

// Write adds a row. A VARIANT that is a string is written as its text, and any other as JSON.
func (c *CSV) Write(row session.Row) error {
	fields := make([]string, len(row.Cells))
	for i, cell := range row.Cells {
		if cell == nil {
			continue
		}
		text := *cell
		if c.columns[i].Type == "VARIANT" && strings.HasPrefix(text, `"`) && json.Unmarshal([]byte(*cell), &text) != nil {
			text = *cell
		}
		fields[i] = c.field(text)
	}
	return c.record(fields)
}

// Flush ends the file.
func (c *CSV) Flush() error { return c.out.Flush() }

func (c *CSV) record(fields []string) error {
	_, err := c.out.WriteString(strings.Join(fields, ",") + "\n")
	return err
}

func (c *CSV) field(text string) string {
	if isFormula(text) {
		text = "'" + text
		c.Formulas++
	}
	// Some spreadsheets split at semicolons and tabs too.
	if text == "" || strings.ContainsAny(text, ",\"\r\n;\t") || strings.TrimSpace(text) != text {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

var negativeNumber = regexp.MustCompile(`^-[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$`)

// isFormula reports whether a spreadsheet would run text.
func isFormula(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, " \t\r\n"), "=+-@") == 0 && !negativeNumber.MatchString(text)
}
