package translate

import (
	"strings"

	"github.com/stagelift/stagelift/session/local/internal/sqltype"
	"github.com/stagelift/stagelift/session/sqlparse"
)

// FileColumn is in every scan. It holds the index of a record's file.
const FileColumn = "stage_file"

// ByFile is SQL for the one of values, a text for each file, that belongs to a record's file.
func ByFile(values []string, duckType string) string {
	if len(values) == 1 {
		return QuoteText(values[0]) + "::" + duckType
	}
	return sqlf("([%s]::%s[])[%s + 1]", strings.Join(each(values, QuoteText), ", "), duckType, FileColumn)
}

// perFile works out a text that depends on nothing but the file once for each file,
// not for each record. It gives up on anything that does not fold into a constant,
// or that would fold into another value than a record gets.
func (s *stageSource) perFile(e sqlparse.Expr) (value, bool) {
	metadata, count, only := map[string][]string{}, 0, true
	sqlparse.Walk(e, func(e sqlparse.Expr) bool {
		switch e := e.(type) {
		case *sqlparse.ColumnRef:
			name := e.Name.Last()
			if only = only && (name == MetaFilename || name == MetaContentKey || name == MetaLastModified); only {
				values, err := s.stage.PerFile(name)
				metadata[name], count, only = values, len(values), err == nil
			}
		case *sqlparse.Subquery, *sqlparse.Exists:
			only = false
		}
		return only
	})
	if !only || count < 2 {
		return value{}, false
	}
	t, pipe := s.t, s.t.pipe
	defer func() { t.pipe, s.oneFile = pipe, nil }()
	t.pipe, t.typedByText = nil, false
	texts := make([]string, count)
	for i := range texts {
		s.oneFile = func(name string) value { return constant(metadataTypes[name], metadata[name][i]) }
		v := t.expr(e)
		if !v.known() || !v.is(sqltype.Text) || t.typedByText {
			return value{}, false
		}
		texts[i] = v.text
	}
	return value{sql: ByFile(texts, "VARCHAR"), typ: textType}, true
}
