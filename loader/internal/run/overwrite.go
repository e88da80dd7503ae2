package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// stagingName is the staging table of a run. It ends in the run's id, which the lock names.
func stagingName(table session.Name, run string) session.Name {
	return ledger.Helper(table, "_STAGING_"+strings.ToUpper(run[strings.LastIndexByte(run, '-')+1:]))
}

// fitsTable reports whether the table's own definition can take the model's columns.
func (p *Plan) fitsTable() bool {
	j := p.Job
	return j.Table.Exists && j.Query == nil && !slices.ContainsFunc(j.Columns, func(c job.Column) bool { return c.Retyped || c.New && j.Model.NewColumns != "ignore" })
}

func (p *Plan) addStaging(ctx context.Context) error {
	j, table := p.Job, p.Job.Table
	p.into = stagingName(table.Name, p.id)
	head := "CREATE " + transient(table) + "TABLE " + p.into.String()
	var statements []string
	if p.fitsTable() || j.Query != nil {
		// That LIKE keeps the comment and the clustering is not documented, so they are set as well.
		statements = []string{head + " LIKE " + table.Name.String() + " COPY GRANTS"}
		if j.Query != nil {
			statements[0] = head + " AS SELECT * FROM " + j.Query.Relation + " LIMIT 0"
		}
		if table.Comment != "" {
			statements = append(statements, "ALTER TABLE "+p.into.String()+" SET COMMENT = "+session.Literal(table.Comment))
		}
		if table.ClusterBy != "" {
			statements = append(statements, "ALTER TABLE "+p.into.String()+" CLUSTER BY "+strings.TrimPrefix(table.ClusterBy, "LINEAR"))
		}
	} else {
		p.lineage = !j.Model.NoLineage && !slices.ContainsFunc(j.Mapping.Columns, func(c model.Column) bool { return names.IsLineage(c.Stored()) }) &&
			(!table.Exists || table.HasLineage())
		statements = []string{CreateSQL(j, head, p.lineage) + properties(table, "")}
		p.warnOfNewShape()
		p.warnOfLostDefaults()
	}
	p.add("Create staging table", func(ctx context.Context, step *progress.Step) error {
		step.Say(p.into.Object)
		p.staging = true
		for i, sql := range statements {
			if err := p.write(ctx, sql); err != nil {
				p.staging = i > 0 || !session.IsTaken(err)
				return err
			}
		}
		return p.identify(ctx)
	}, statements...)
	if !table.Exists {
		return nil
	}
	var err error
	if p.grants, err = readGrants(ctx, j.Session, table.Name); err != nil {
		return err
	}
	return p.adviseOnSwap(ctx)
}

func (p *Plan) warnOfNewShape() {
	j := p.Job
	var changes []string
	for i, c := range j.Model.Columns {
		if j.Columns[i].Retyped {
			changes = append(changes, c.Name+" becomes "+j.Columns[i].Type.String())
		} else if j.Columns[i].New && j.Model.NewColumns != "ignore" {
			changes = append(changes, c.Name+" is added")
		}
	}
	for _, c := range j.Table.Data() {
		if !slices.ContainsFunc(j.Mapping.Columns, func(m model.Column) bool { return m.Stored() == c.Name }) {
			changes = append(changes, c.Name+" is dropped")
		}
	}
	if j.Table.Exists {
		p.warn("the table's columns change: %s", words.List(changes))
	}
}

// adviseOnSwap names what a swap would break: those things follow the table, not its name.
func (p *Plan) adviseOnSwap(ctx context.Context) error {
	s, table := p.Job.Session, p.Job.Table
	var reasons []string
	if role := s.Place().Role; table.Owner != "" && table.Owner != role {
		reasons = append(reasons, fmt.Sprintf("it is owned by role %s, not by %s", table.Owner, role))
	}
	streams, err := s.Query(ctx, "SHOW STREAMS IN DATABASE "+session.Ident(table.Name.Database))
	if err != nil {
		return err
	}
	for _, r := range streams.Rows {
		on := r.Get("table_name")
		if name, _ := session.ParseName(on); name == table.Name || on == table.Name.Database+"."+table.Name.Schema+"."+table.Name.Object {
			reasons = append(reasons, "stream "+r.Get("name")+" would go stale")
		}
	}
	pipes, err := ledger.Pipes(ctx, s, table.Name)
	if err != nil {
		return err
	}
	for _, pipe := range pipes {
		reasons = append(reasons, "pipe "+pipe+" loads into it")
	}
	policies, err := s.Query(ctx, fmt.Sprintf("SELECT POLICY_NAME FROM TABLE(%s.INFORMATION_SCHEMA.POLICY_REFERENCES(REF_ENTITY_NAME => %s, REF_ENTITY_DOMAIN => 'table'))",
		session.Ident(table.Name.Database), session.Literal(table.Name.String())))
	if err != nil && (ctx.Err() != nil || session.Explain(err).Code == 0) {
		return err
	} else if err == nil { // A role that may not ask sees no policy either way.
		for _, r := range policies.Rows {
			reasons = append(reasons, "policy "+r.Text(0)+" would stay with the old table")
		}
	}
	if len(reasons) > 0 {
		p.warn("a swap may not suit %s: %s. --no-staging-table empties and loads it in one transaction instead", table.Name.Object, strings.Join(reasons, "; "))
	}
	return nil
}

// addSwap puts the complete staging table in the table's place.
func (p *Plan) addSwap() {
	s, name := p.Job.Session, p.Job.Table.Name
	if !p.Job.Table.Exists {
		rename := "ALTER TABLE " + p.into.String() + " RENAME TO " + name.String()
		p.add("Rename table", p.swap, ledger.ShowSQL(name), rename)
		return
	}
	shown := []string{"SHOW GRANTS ON TABLE " + name.String(), "SHOW GRANTS ON TABLE " + p.into.String()}
	for _, g := range p.grants {
		if !p.fitsTable() { // Otherwise COPY GRANTS has brought them.
			shown = append(shown, g.before+p.into.String()+g.after)
		}
	}
	p.add("Copy grants", func(ctx context.Context, step *progress.Step) error {
		n, err := p.copyGrants(ctx)
		step.Say(words.Count(n, "grant"))
		return err
	}, shown...)
	p.add("Swap tables", p.swap, ledger.ShowSQL(name), "ALTER TABLE "+name.String()+" SWAP WITH "+p.into.String())
	drop := "DROP TABLE IF EXISTS " + p.into.String()
	p.ops = append(p.ops, op{step: dropOldStep, sql: []string{drop}, tidy: true, do: func(ctx context.Context, _ *progress.Step) error {
		if !p.staging {
			return nil
		}
		err := s.Exec(ctx, drop)
		p.staging = err != nil
		return err
	}})
}

// swap looks at the table again, since someone may have made or dropped it meanwhile, and renames or swaps.
func (p *Plan) swap(ctx context.Context, step *progress.Step) error {
	s, name := p.Job.Session, p.Job.Table.Name
	family, err := ledger.Show(ctx, s, name)
	if err != nil {
		return err
	}
	now := family.Table(name)
	if p.locked && now.LockNote != p.lockNote {
		return &session.Error{What: "the lock on " + name.String() + " was broken by someone else during the load", Next: "the table is as it was; run the same command again once they are done"}
	}
	if now.Exists && now.Identity != p.Job.Table.Identity {
		// The user agreed to replace another table than this one, or none.
		return &session.Error{What: name.String() + " was created or replaced by someone else during the load", Next: "their table is untouched; run the same command again to replace it"}
	}
	statement, how := "ALTER TABLE "+p.into.String()+" RENAME TO "+name.String(), "RENAME"
	if now.Exists {
		statement, how = "ALTER TABLE "+name.String()+" SWAP WITH "+p.into.String(), "SWAP"
	}
	step.Say(how)
	if err := p.journal.Add(journal.Entry{Swapping: &journal.Swap{Staging: p.into.String(), Replaced: now.Identity}}); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := p.write(ctx, statement); err != nil {
		// The reply may be all that was lost, and a second SWAP would swap back. So look at which table has the name.
		lookErr := p.persist(ctx, func(ctx context.Context) (err error) {
			family, err = ledger.Show(ctx, s, name)
			return err
		})
		if lookErr != nil {
			p.unsure = true
			return &session.Error{What: "it is not known whether the new table took the name: " + err.Error(), Next: "the table is whole either way; run the same command again", Err: err}
		}
		if family.Table(name).Identity != p.identity {
			return err
		}
	}
	p.swapped, p.staging = true, now.Exists
	return nil
}
