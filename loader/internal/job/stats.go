package job

import (
	"context"
	"fmt"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/coltype"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/session"
)

// Stats sums up one column as it will land.
type Stats struct {
	Rows, Nulls, Distinct int64
	// Min and Max are empty for nested values.
	Min, Max string
}

// Stats returns those of the named columns, of which there must be some.
func (j *Job) Stats(ctx context.Context, columns []string) ([]Stats, error) {
	list, stored := []string{"COUNT(*)"}, make([]string, len(columns))
	for i, name := range columns {
		c, err := j.loaded(name)
		if err != nil {
			return nil, err
		}
		totals := "COUNT(%s), COUNT(DISTINCT %[1]s), MIN(%[1]s), MAX(%[1]s)"
		if t := sqlgen.TypeOf(c); t.Nested() || t.Kind == coltype.Geography || t.Kind == coltype.Geometry {
			totals = "COUNT(%s), COUNT(DISTINCT %[1]s::VARCHAR), NULL, NULL"
		}
		stored[i] = c.Stored()
		list = append(list, fmt.Sprintf(totals, session.Ident(stored[i])))
	}
	relation, err := j.Relation(ctx, true, stored...)
	if err != nil {
		return nil, err
	}
	res, err := j.Session.Query(ctx, "SELECT "+strings.Join(list, ", ")+" FROM ("+relation+")")
	if err != nil {
		return nil, err
	}
	r, stats := res.First(), make([]Stats, len(columns))
	for i := range stats {
		at := 1 + 4*i
		stats[i] = Stats{Rows: r.Int(0), Nulls: r.Int(0) - r.Int(at), Distinct: r.Int(at + 1), Min: r.Text(at + 2), Max: r.Text(at + 3)}
	}
	return stats, nil
}
