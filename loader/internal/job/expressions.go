package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/coltype"
	"github.com/stagelift/stagelift/loader/internal/infer"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/session"
)

func (j *Job) checkExpressions() error {
	check := func(place, expr string) error {
		if expr == "" {
			return nil
		}
		if err := sqlgen.CheckExpr(expr); err != nil {
			return &session.Error{What: fmt.Sprintf("%s cannot be used: %s", place, err), Next: "write one SQL expression, with {name} for a file column", Usage: true}
		}
		return nil
	}
	for _, c := range j.Model.Columns {
		if err := check("the expression of column "+c.Name, c.Expr); err != nil {
			return err
		}
	}
	return check("the where filter", j.Model.Where)
}

// references returns the file columns that expressions and the filter name.
func (j *Job) references() []string {
	refs := sqlgen.References(j.Model.Where)
	for _, c := range j.Model.Columns {
		refs = append(refs, sqlgen.References(c.Expr)...)
	}
	return refs
}

// typeExpressions asks Snowflake for the type of each expression, reading no row.
func (j *Job) typeExpressions(ctx context.Context, subjects []*subject) error {
	subjects = slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return s.column.Expr == "" })
	if len(subjects) == 0 {
		return nil
	}
	g := j.Set.Groups[0]
	parts := inspect.Parts(g.Items)[:1]
	list := make([]string, len(subjects))
	for i, s := range subjects {
		list[i] = j.Select(g, parts).Expression(*s.column) + " AS " + session.Ident(s.column.Stored())
	}
	query, err := j.Set.First(0).Rows(ctx, parts, g.Shape.Options(), strings.Join(list, ", "))
	if err != nil {
		return err
	}
	res, err := j.Session.Query(ctx, query+" LIMIT 0")
	if err != nil && ctx.Err() == nil && session.Explain(err).Code != 0 {
		return &session.Error{What: "an expression of the model is wrong: " + err.Error(), Next: "correct it; {name} stands for a file column", Err: err}
	} else if err != nil {
		return err
	}
	for i, s := range subjects {
		own, err := coltype.Parse(res.Columns[i].Type)
		if err != nil {
			own = coltype.Of(coltype.Text)
		}
		j.Mapping.Computed[s.column.Name] = own
		r := infer.Reading{Type: cmp.Or(s.table, own)}
		if s.typed {
			r.Type = sqlgen.TypeOf(*s.column)
		} else if own.Kind == coltype.Number && s.table.Kind == "" && len(sqlgen.References(s.column.Expr)) > 0 {
			r.Type = coltype.Decimal(own.Scale)
		}
		j.settle(s, r)
	}
	return nil
}
