package run

import (
	"context"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/coltype"
	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

var lineageDefinitions = []string{names.SourceFile + " VARCHAR", names.SourceVersion + " VARCHAR", names.LoadedAt + " TIMESTAMP_LTZ"}

// definition spells an existing column again, with another type if t has a Kind.
func definition(c ledger.Column, t coltype.Type) string {
	text := session.Ident(c.Name) + " " + c.Declared
	sameKind := t.Kind == "" || t.Kind == c.Type.Kind
	if t.Kind != "" && t != c.Type {
		text = session.Ident(c.Name) + " " + t.String()
		if _, collation, ok := strings.Cut(c.Declared, " COLLATE "); ok && sameKind {
			text += " COLLATE " + collation
		}
	}
	if sameKind && c.Default != "" && !strings.HasPrefix(c.Default, "IDENTITY") {
		text += " DEFAULT " + c.Default
	}
	if c.NotNull {
		text += " NOT NULL"
	}
	if c.Comment != "" {
		text += " COMMENT " + session.Literal(c.Comment)
	}
	return text
}

// warnOfLostDefaults names the columns that a rebuild gives another kind of type, which their default may not fit.
func (p *Plan) warnOfLostDefaults() {
	for i, c := range p.Job.Model.Columns {
		if old, _ := p.Job.Table.Column(c.Stored()); old.Default != "" && p.Job.Columns[i].Retyped && p.Job.Columns[i].Type.Kind != old.Type.Kind {
			p.warn("%s loses its default, %s, with its type", old.Name, old.Default)
		}
	}
}

// CreateSQL returns the statement, starting with head, that makes a table for the job's columns. Those that the job's table has keep their definitions.
func CreateSQL(j *job.Job, head string, lineage bool) string {
	var columns []string
	for _, c := range j.Mapping.Columns {
		if existing, ok := j.Table.Column(c.Stored()); ok {
			columns = append(columns, definition(existing, sqlgen.TypeOf(c)))
		} else {
			columns = append(columns, session.Ident(c.Stored())+" "+sqlgen.TypeOf(c).String())
		}
	}
	if lineage {
		columns = append(columns, lineageDefinitions...)
	}
	return head + " (\n  " + strings.Join(columns, ",\n  ") + "\n)"
}

func transient(t *ledger.Table) string {
	if t.Kind == "TRANSIENT" {
		return "TRANSIENT "
	}
	return ""
}

// addRecheck looks at the table again, now that no other run can change it.
func (p *Plan) addRecheck() {
	j := p.Job
	stale := func(what string) error {
		return &session.Error{What: what + " after this load was planned, perhaps by another run", Next: "nothing was changed; run the same command again"}
	}
	p.add("Check table", func(ctx context.Context, step *progress.Step) error {
		now, err := ledger.Describe(ctx, j.Session, j.Table.Name)
		if err != nil {
			return err
		}
		if step.Say("it does not exist yet"); now.Exists {
			step.Say("it exists")
		}
		if now.Identity != j.Table.Identity || !slices.Equal(now.Columns, j.Table.Columns) {
			return stale(j.Table.Name.String() + " was created, replaced or altered")
		}
		if p.mode == model.Overwrite || !now.Exists || j.Query != nil {
			return nil
		}
		planned := &source.Listing{Root: j.View.Root, Area: j.View.Area, Sheet: j.View.Sheet}
		for _, it := range p.Items {
			planned.Files = append(planned.Files, it.File)
		}
		view, err := j.Ledger().Status(ctx, now, planned)
		if err != nil {
			return err
		}
		for i, f := range view.Files {
			// A moved file is told by all of its neighbours, which this shorter listing lacks.
			if was := planned.Files[i]; f.Rows != was.Rows && view.MovedFrom[f.Key] == j.View.MovedFrom[f.Key] {
				return stale(f.Path + " was loaded or removed")
			}
		}
		return nil
	}, ledger.ShowSQL(j.Table.Name))
}

// addTable creates the table, or gives it the columns and the widths that the load needs.
func (p *Plan) addTable() error {
	j, name := p.Job, p.Job.Table.Name
	if !j.Table.Exists {
		create := CreateSQL(j, "CREATE TABLE "+name.String(), p.lineage)
		p.add("Create table", func(ctx context.Context, step *progress.Step) error {
			step.Say(name.Object)
			err := p.write(ctx, create)
			if p.made = !session.IsTaken(err) && !session.IsDenied(err); err != nil {
				return err
			}
			return p.identify(ctx)
		}, create)
		return nil
	}
	p.identity = j.Table.Identity
	if err := p.addWidening(); err != nil {
		return err
	}
	var added, definitions []string
	for i, c := range j.Model.Columns {
		if j.Columns[i].New && j.Model.NewColumns == "add" {
			added = append(added, session.Ident(c.Stored()))
			definitions = append(definitions, session.Ident(c.Stored())+" "+j.Columns[i].Type.String())
		}
	}
	if len(added) > 0 {
		alter := "ALTER TABLE " + name.String() + " ADD COLUMN " + strings.Join(definitions, ", ")
		p.warn("%s gets new columns: %s", name.Object, strings.Join(definitions, ", "))
		p.add("Add columns", func(ctx context.Context, step *progress.Step) error {
			step.Say(strings.Join(added, ", "))
			p.added = added
			return p.write(ctx, alter)
		}, alter)
	}
	return nil
}

// identify notes which table has the name that the rows go to.
func (p *Plan) identify(ctx context.Context) error {
	family, err := ledger.Show(ctx, p.Job.Session, p.Job.Table.Name)
	if err != nil {
		return err
	}
	p.identity = family.Table(p.into).Identity
	return p.journal.Add(journal.Entry{Table: p.identity})
}

// properties spells a table's clustering and comment for CREATE TABLE, with grants in its documented place between them.
func properties(t *ledger.Table, grants string) string {
	text := ""
	if t.ClusterBy != "" {
		text += " CLUSTER BY " + strings.TrimPrefix(t.ClusterBy, "LINEAR")
	}
	if text += grants; t.Comment != "" {
		text += " COMMENT = " + session.Literal(t.Comment)
	}
	return text
}

// dropAdded takes out the columns that a failed run added, if it did add them.
func (p *Plan) dropAdded(ctx context.Context) error {
	now, err := ledger.Describe(ctx, p.Job.Session, p.into)
	if err != nil || !slices.ContainsFunc(now.Columns, func(c ledger.Column) bool { return session.Ident(c.Name) == p.added[0] }) {
		return err
	}
	return p.Job.Session.Exec(ctx, "ALTER TABLE "+p.into.String()+" DROP COLUMN "+strings.Join(p.added, ", "))
}
