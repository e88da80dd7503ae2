package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/coltype"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/session"
)

// addWidening alters columns in place where Snowflake can. It cannot change a
// scale or a kind, so for those one statement rebuilds the table.
func (p *Plan) addWidening() error {
	j, table := p.Job, p.Job.Table
	wider := map[string]coltype.Type{}
	var alters, changes []string
	rebuild := false
	for i, c := range j.Model.Columns {
		if old, _ := table.Column(c.Stored()); j.Columns[i].Retyped {
			t := j.Columns[i].Type
			wider[old.Name], rebuild = t, rebuild || t.Kind != old.Type.Kind || t.Scale != old.Type.Scale
			alters = append(alters, fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE %s", table.Name, session.Ident(old.Name), t))
			changes = append(changes, fmt.Sprintf("%s from %s to %s", old.Name, old.Type, t))
		}
	}
	if len(wider) == 0 {
		return nil
	}
	p.warn("--widen changes %s", strings.Join(changes, ", "))
	if !rebuild {
		p.add("Widen columns", nil, alters...)
		return nil
	}
	special := slices.ContainsFunc(table.Columns, func(c ledger.Column) bool {
		return c.Virtual || c.Policy != "" || strings.HasPrefix(c.Default, "IDENTITY")
	})
	if !table.HasLineage() || j.View.BareRows > 0 || special {
		return &session.Error{
			What: fmt.Sprintf("Snowflake cannot alter %s, and rebuilding %s would lose its load metadata, or a column's policy or generator", strings.Join(changes, ", "), table.Name),
			Next: "add a wider column and copy the values yourself, or load all files anew with --mode overwrite --widen",
		}
	}
	var definitions, list []string
	for _, c := range table.Columns {
		definitions, list = append(definitions, definition(c, wider[c.Name])), append(list, session.Ident(c.Name))
		if t, ok := wider[c.Name]; ok {
			list[len(list)-1] += "::" + t.String()
		}
	}
	create := fmt.Sprintf("CREATE OR REPLACE %sTABLE %s (\n  %s\n)%s\nAS SELECT %s FROM %[2]s",
		transient(table), table.Name, strings.Join(definitions, ",\n  "), properties(table, " COPY GRANTS"), strings.Join(list, ", "))
	p.warnOfLostDefaults()
	p.warn("Snowflake cannot alter a scale or a type, so %s is rebuilt with its rows and grants; streams on it go stale, and keys and row policies are not copied", table.Name.Object)
	p.add("Widen columns", func(ctx context.Context, _ *progress.Step) error {
		if err := p.write(ctx, create); err != nil {
			return err
		}
		return p.identify(ctx)
	}, create)
	return nil
}
