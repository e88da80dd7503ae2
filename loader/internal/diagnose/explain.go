package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stagelift/stagelift/loader/internal/coltype"
	"github.com/stagelift/stagelift/loader/internal/infer"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/spelling"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
)

// The causes of a value that does not fit.
const (
	NoValue      = "no value"
	TwoValues    = "two values for one column"
	TooLong      = "too long"
	WouldRound   = "would be rounded"
	TooLarge     = "too large"
	LeadingZeros = "would lose leading zeros"
	OtherMarks   = "other decimal or thousands marks"
	OtherFormat  = "another date format"
	WouldCut     = "would lose its time or offset"
)

// explain says why a value does not fit, by asking what type it would have got on its own.
func (c *checker) explain(v sqlgen.Value, text string) (cause, message, next string) {
	t, shown := v.Type, words.Quote(text)
	own := infer.Choose(infer.Of([]string{text}), infer.Hints{DateOrder: c.Model.DateOrder})
	widen := func(to coltype.Type) string {
		return fmt.Sprintf("pass --widen to make %s %s, or mend the value", v.Column, to)
	}
	column, _ := c.Table.Column(v.Column)
	switch {
	case strings.Contains(text, sqlgen.Clash):
		return TwoValues, "two file columns that feed it disagree: " + shown, "give each of them a column of its own in the model"
	case column.NotNull && (strings.TrimSpace(text) == "" || t.Kind != coltype.Text && spelling.IsNullWord(text)):
		return NoValue, "it has no value, and the column is NOT NULL", "fill in the value, or drop the column's NOT NULL"
	case t.Kind == coltype.Text:
		return TooLong, fmt.Sprintf("%s is too long for %s, and would be cut", shown, t), widen(coltype.Of(coltype.Text))
	case t.Numeric() && strings.HasPrefix(own.Note, "keeps leading zeros"):
		return LeadingZeros, fmt.Sprintf("%s would lose its leading zeros in %s", shown, t), widen(coltype.Of(coltype.Text)) + "; `format: padded` in the model drops the zeros"
	case t.Numeric() && (own.Decimal != "" || own.Thousands != "" || own.Question != "") && !c.readsMarks(v, text):
		return OtherMarks, fmt.Sprintf("%s is not written with the column's decimal and thousands marks", shown), "set decimal and thousands for the column in the model, or pass --decimal"
	case t.Kind == coltype.Number && own.Type.Kind == coltype.Number && scaleOf(text, own) > t.Scale:
		return WouldRound, fmt.Sprintf("%s would be rounded: %s keeps %s", shown, t, words.Count(t.Scale, "decimal")), widen(coltype.Decimal(scaleOf(text, own)))
	case t.Kind == coltype.Number && own.Type.Kind == coltype.Number && t.Size < coltype.MaxDigits:
		return TooLarge, fmt.Sprintf("%s is too large for %s", shown, t), widen(coltype.Decimal(t.Scale))
	case t.Numeric() && (own.Type.Numeric() || strings.Contains(own.Note, "digits")):
		return WouldRound, fmt.Sprintf("%s has an exponent or more digits than %s keeps exactly", shown, t), "give the column another type in the model, or mend the value"
	case t.Temporal() && own.Type.Temporal() && own.Type.Kind != coltype.Time && t.Kind != coltype.Time && !t.Holds(own.Type):
		return WouldCut, fmt.Sprintf("%s would lose its time of day, fraction or offset in %s", shown, t), widen(coltype.Widen(t, own.Type))
	case t.Temporal() && own.Question != "":
		return OtherFormat, fmt.Sprintf("%s is not in the column's date format, or is no real date", shown), "say whether the day or the month is first with --date-order, or set the column's format"
	case t.Temporal() && len(own.Format) > 0 && !c.hasFormat(v, own.Format[0]):
		return OtherFormat, fmt.Sprintf("%s is not in the column's date format", shown), "add format: " + own.Format[0] + " to the column in the model, if that is what it means"
	}
	kind := "a " + strings.ToLower(string(t.Kind))
	switch {
	case t.Numeric():
		kind = "a number"
	case t.IsTimestamp():
		kind = "a timestamp"
	case t.Kind == coltype.Boolean:
		kind = "true or false"
	case t.Nested():
		kind = "JSON of that kind"
	}
	next = "mend the value" + c.asText(v) + ", or leave such rows out with --on-error skip-row"
	if utf8.RuneCountInString(text) <= 12 {
		next = fmt.Sprintf("if it means no value, pass --null %s or add it to the column's nulls; else %s", shown, next)
	}
	return "not " + kind, shown + " is not " + kind, next
}

// asText is the advice to load a column as text, as far as that can be done.
func (c *checker) asText(v sqlgen.Value) string {
	column, inTable := c.Table.Column(v.Column)
	switch {
	case !inTable || c.Model.Mode == model.Overwrite && !c.Model.NoStagingTable:
		return ", or load the column as VARCHAR"
	case c.Given != nil || !job.CanWiden(column.Type, coltype.Of(coltype.Text)):
		return ""
	case sqlgen.TypeOf(c.asked(v.Column)).Kind == coltype.Text:
		return fmt.Sprintf(", or pass --widen to change the table's column from %s to the model's VARCHAR", column.Type)
	}
	return ", or change the table's column to text with `type: VARCHAR` in the model and --widen"
}

// asked returns a column as the model has it, whatever type the table gives it.
func (c *checker) asked(name string) model.Column {
	for _, column := range c.Model.Columns {
		if column.Stored() == name {
			return column
		}
	}
	return model.Column{}
}

// scaleOf is the digits that a number needs after its mark.
func scaleOf(text string, own infer.Reading) int {
	text = strings.TrimSpace(text)
	if own.Question != "" {
		return 3 - (len(text) - len(strings.TrimRight(text, "0")))
	}
	return max(own.Type.Scale-(len(text)-len(strings.TrimRight(text, "0"))), 0)
}

func (c *checker) column(name string) model.Column {
	return c.Mapping.Columns[slices.IndexFunc(c.Mapping.Columns, func(m model.Column) bool { return m.Stored() == name })]
}

// readsMarks reports whether the column would take the number if it were wide enough.
func (c *checker) readsMarks(v sqlgen.Value, text string) bool {
	return slices.ContainsFunc(c.Set.Groups, func(g *inspect.Group) bool {
		ok, _ := regexp.MatchString(spelling.Number(coltype.Of(coltype.Float), sqlgen.Marks(c.column(v.Column), g.Shape.Delimiter)), strings.TrimSpace(text))
		return ok
	})
}

func (c *checker) hasFormat(v sqlgen.Value, format string) bool {
	return slices.Contains(c.column(v.Column).Format, format)
}
