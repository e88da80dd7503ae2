package run

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// addQuery adds a load whose rows come from a select. Its tables are made
// empty and then filled, since CREATE would commit the hooks' transaction.
func (p *Plan) addQuery(ctx context.Context) (err error) {
	j, q := p.Job, p.Job.Query
	if p.mode = model.Overwrite; q.Adds {
		p.mode = model.Incremental
	}
	if p.Warehouse, err = CurrentWarehouse(ctx, j.Session); err != nil {
		return err
	}
	h, err := p.readHooks(q.Hooks)
	if err != nil {
		return err
	}
	if h.write() {
		p.irreversible = "it ran hooks that write, whose work cannot be taken back"
	}
	p.addLock()
	p.addRecheck()
	p.addEarlyHooks(&h)
	var statements []string
	if p.swaps() {
		statements, err = []string{"INSERT INTO " + stagingName(j.Table.Name, p.id).String() + " SELECT * FROM " + q.Relation}, p.addStaging(ctx)
	} else {
		p.identity, p.irreversible = j.Table.Identity, "its rows came from a query, and nothing tells them from the others"
		statements, err = p.insertByName()
	}
	if err != nil {
		return err
	}
	p.addInserts(statements, h)
	if p.swaps() {
		p.addSwap()
	}
	p.addHooks("Run after hooks", h.after, j.Table.Name)
	return nil
}

// addEarlyHooks takes out the leading hooks that need no table. They may create what the select needs.
func (p *Plan) addEarlyHooks(h *hooks) {
	for _, list := range []*[]string{&h.before, &h.beforeDDL} {
		for len(*list) > 0 {
			if p.swaps() && strings.Contains((*list)[0], "{table}") {
				return
			}
			p.addHooks("Run before hooks", (*list)[:1], p.into)
			*list = (*list)[1:]
		}
	}
}

// addInserts adds the transaction. Its last statement is the one that brings the rows.
func (p *Plan) addInserts(statements []string, h hooks) {
	t := &transaction{}
	p.addHooksBeforeBegin(h)
	start := len(p.ops)
	p.add("", func(ctx context.Context, _ *progress.Step) error { return p.begin(ctx, t) }, "BEGIN", "SELECT CURRENT_TRANSACTION()")
	if p.mode == model.Overwrite && !p.swaps() {
		p.add("Empty table", nil, "TRUNCATE TABLE "+p.into.String())
	}
	p.addHooks("Run before hooks", h.first, p.into)
	insert := statements[len(statements)-1]
	p.add(queryStep, nil, statements[:len(statements)-1]...)
	p.add(queryStep, func(ctx context.Context, step *progress.Step) (err error) {
		if p.queried, err = p.count(ctx, insert); err == nil {
			step.Say(words.Count(p.queried, "row"))
		}
		return err
	}, insert)
	p.addHooks("Run after hooks", h.last, p.into)
	p.ops[start].step = p.ops[start+1].step
	p.add(p.ops[len(p.ops)-1].step, func(ctx context.Context, _ *progress.Step) error { return p.commit(ctx, t) }, "COMMIT")
	p.addHooks("Run after hooks", h.lastDDL, p.into)
}

// queryColumns returns the columns that the select and the table share.
func (p *Plan) queryColumns() ([]string, error) {
	j := p.Job
	var shared, unfilled, added []string
	for _, c := range j.Table.Data() {
		if len(j.Query.Columns) == 0 || slices.Contains(j.Query.Columns, c.Name) {
			shared = append(shared, session.Ident(c.Name))
		} else if c.Default == "" {
			unfilled = append(unfilled, c.Name)
		}
	}
	for _, name := range j.Query.Columns {
		if !slices.Contains(shared, session.Ident(name)) {
			added = append(added, name)
		}
	}
	if len(added) > 0 {
		if j.Model.NewColumns != "ignore" || len(shared) == 0 {
			return nil, &session.Error{
				What: fmt.Sprintf("the query has a column that %s lacks: %s", j.Table.Name, words.List(added)),
				Next: "pass --full-refresh to build the table anew, or --new-columns ignore to load without it",
			}
		}
		p.warn("not loaded, since %s has no such column: %s", j.Table.Name.Object, words.List(added))
	}
	if len(unfilled) > 0 {
		p.warn("NULL in the new rows, since the query has no such column: %s", words.List(unfilled))
	}
	return shared, nil
}

// insertByName returns the statements that put the select's rows into the table as it is.
// With a unique key they pass through a temporary table, so that the files are read once.
func (p *Plan) insertByName() ([]string, error) {
	j, q := p.Job, p.Job.Query
	columns, err := p.queryColumns()
	if err != nil {
		return nil, err
	}
	insert := fmt.Sprintf("INSERT INTO %s (%s) SELECT %[2]s FROM ", p.into, strings.Join(columns, ", "))
	if !q.Adds || len(j.Model.Query.UniqueKey) == 0 {
		return []string{insert + q.Relation}, nil
	}
	landing, err := j.Scratch.Name("LANDING")
	if err != nil {
		return nil, err
	}
	var same []string
	for _, key := range j.Model.Query.UniqueKey {
		column := session.Ident(model.Column{Name: key}.Stored())
		if !slices.Contains(columns, column) {
			return nil, &session.Error{What: fmt.Sprintf("the unique key %s is not a column of both the query and %s", key, p.into), Next: "correct unique_key in the model", Usage: true}
		}
		same = append(same, fmt.Sprintf("held.%s = fresh.%[1]s", column))
	}
	p.landingNames = map[string]string{"": landing.String()}
	p.add("Create landing table", nil, "CREATE TEMPORARY TABLE "+landing.String()+" AS SELECT * FROM "+q.Relation+" LIMIT 0")
	return []string{
		"INSERT INTO " + landing.String() + " SELECT * FROM " + q.Relation,
		fmt.Sprintf("DELETE FROM %s AS held USING %s AS fresh WHERE %s", p.into, landing, strings.Join(same, " AND ")),
		insert + landing.String(),
	}, nil
}

// readsTableStage reports whether the query may read a table's own stage, which a swap would drop.
func (p *Plan) readsTableStage() bool {
	return tableStage.MatchString(p.Job.Query.Relation)
}

var tableStage = regexp.MustCompile(`@(\S*\.)?%`)
