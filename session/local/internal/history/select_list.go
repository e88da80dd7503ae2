package history

import (
	"fmt"
	"strings"

	"github.com/stagelift/stagelift/session/local/internal/sqltype"
	"github.com/stagelift/stagelift/session/local/internal/translate"
)

// The types of the history functions' columns.
var (
	text    = sqltype.Of(sqltype.Text)
	number  = sqltype.Of(sqltype.Fixed)
	instant = sqltype.Type{Kind: sqltype.TimestampLTZ, Scale: 3}
)

// selectList gathers the columns of a history function.
type selectList struct {
	columns []translate.Column
	items   []string
}

// add appends a column whose value is DuckDB SQL.
func (l *selectList) add(name string, t sqltype.Type, value string) {
	l.columns = append(l.columns, translate.Column{Name: name, Type: t})
	l.items = append(l.items, fmt.Sprintf("(%s)::%s AS %s", value, t.DuckDB(), name))
}

// from completes the query with all that follows its FROM.
func (l *selectList) from(rest string) translate.Relation {
	return translate.Relation{SQL: "(SELECT " + strings.Join(l.items, ", ") + " FROM " + rest + ")", Columns: l.columns}
}
