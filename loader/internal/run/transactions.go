package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// transaction is files that commit together.
type transaction struct {
	id     string
	items  []*inspect.Item
	copies []*copying
	// rows holds what each file has brought; one that Snowflake skipped is not in it.
	rows map[*inspect.Item]int64
}

// addTransactions adds the hooks and the COPYs, with BEGIN and COMMIT around them.
func (p *Plan) addTransactions(h hooks) error {
	j := p.Job
	batches := batch(p.Items, p.Warehouse.slots())
	single := p.mode != model.Incremental || j.Model.Reload || h.inside() || len(p.Items) <= maxFiles && inspect.Size(p.Items) < smallBytes
	var txns []*transaction
	for i, items := range batches {
		copies, err := p.planCopies(items)
		if err != nil {
			return err
		}
		if i == 0 || !single {
			txns = append(txns, &transaction{rows: map[*inspect.Item]int64{}})
		}
		t := txns[len(txns)-1]
		t.items, t.copies = append(t.items, items...), append(t.copies, copies...)
	}
	if p.batches = len(txns); p.batches > 1 {
		p.warn("this is a large load, so it commits in %d batches; if it stops, running it again goes on from there", len(txns))
	}
	if h.write() {
		p.irreversible = "it ran hooks that write, whose work cannot be taken back"
	}
	if len(p.landings) > 0 {
		p.add("Create landing table", nil, p.landings...)
	}
	p.addHooksBeforeBegin(h)
	for _, t := range txns {
		p.addTransaction(t, h)
	}
	p.addHooks("Run after hooks", h.lastDDL, p.into)
	return nil
}

// addHooksBeforeBegin adds the hooks that run before BEGIN. For those with transaction: false,
// {table} is the table itself if it exists, and not its staging table.
func (p *Plan) addHooksBeforeBegin(h hooks) {
	outside := p.Job.Table.Name
	if !p.Job.Table.Exists {
		outside = p.into
	}
	p.addHooks("Run before hooks", h.before, outside)
	p.addHooks("Run before hooks", h.beforeDDL, p.into)
}

func (p *Plan) addTransaction(t *transaction, h hooks) {
	start := len(p.ops)
	p.add("", func(ctx context.Context, _ *progress.Step) error { return p.begin(ctx, t) }, "BEGIN", "SELECT CURRENT_TRANSACTION()")
	if p.mode == model.Overwrite && !p.swaps() && p.Job.Table.Exists {
		p.irreversible = "it emptied the table in place (--no-staging-table); Time Travel can still show the old rows"
		p.add("Empty table", nil, "TRUNCATE TABLE "+p.into.String())
	}
	p.addHooks("Run before hooks", h.first, p.into)
	if deletes := p.deletes(t.items); len(deletes) > 0 {
		p.irreversible = "it replaced rows (--reload), and the old ones are gone"
		p.add("Remove old rows", func(ctx context.Context, step *progress.Step) error {
			return p.removeOld(ctx, t, deletes, len(h.first)+len(h.before) > 0, step)
		}, deletes...)
	}
	count := "SELECT COUNT(*) FROM " + p.into.String()
	var baseline int64
	if p.mode == model.Overwrite && len(h.before)+len(h.beforeDDL)+len(h.first) > 0 { // A hook may have put rows in.
		p.add(copyStep, func(ctx context.Context, _ *progress.Step) (err error) {
			baseline, err = p.count(ctx, count)
			return err
		}, count)
	}
	for _, c := range t.copies {
		p.add(copyStep, func(ctx context.Context, step *progress.Step) error { return p.copy(ctx, t, c, step) }, c.statements()...)
	}
	p.addRelist(t)
	if p.mode == model.Overwrite {
		p.add("Verify counts", func(ctx context.Context, step *progress.Step) error {
			have, err := p.count(ctx, count)
			if step.Say(words.Count(have, "row")); err == nil && have != baseline+t.total() {
				return &session.Error{What: fmt.Sprintf("the new table has %d rows, and COPY reported %d", have, baseline+t.total()), Next: "the old table is kept; run the same command again"}
			}
			if err == nil && t.total() == 0 && p.filtered == 0 { // Columnar files are not counted before they are copied.
				return &session.Error{What: "the files have no rows, so an overwrite would leave the table empty", Next: "the old table is kept; check the source"}
			}
			return err
		}, count)
	}
	p.addHooks("Run after hooks", h.last, p.into)
	p.ops[start].step = p.ops[start+1].step
	p.add(p.ops[len(p.ops)-1].step, func(ctx context.Context, _ *progress.Step) error { return p.commit(ctx, t) }, "COMMIT")
}

func (p *Plan) count(ctx context.Context, query string) (int64, error) {
	res, err := p.Job.Session.Query(ctx, query)
	if err != nil {
		return 0, err
	}
	return res.First().Int(0), nil
}

func (t *transaction) total() (rows int64) {
	for _, n := range t.rows {
		rows += n
	}
	return rows
}

// deletes removes the rows that --reload replaces.
func (p *Plan) deletes(items []*inspect.Item) (statements []string) {
	var locations []string
	for _, it := range items {
		if moved := p.Job.View.MovedFrom[it.Key]; p.Job.Model.Reload && moved != "" {
			locations = append(locations, moved)
		} else if p.Job.Model.Reload && it.Rows > 0 {
			locations = append(locations, it.Location)
		}
	}
	for some := range slices.Chunk(locations, maxFiles) {
		statements = append(statements, fmt.Sprintf("DELETE FROM %s WHERE %s IN (%s)", p.into, names.SourceFile, session.Literals(some)))
	}
	return statements
}

// removeOld fails if it takes more rows than the files had, as it would where a collation makes two names equal.
func (p *Plan) removeOld(ctx context.Context, t *transaction, deletes []string, hooked bool, step *progress.Step) error {
	var want, removed int64
	for _, it := range t.items {
		want += it.Rows
	}
	for _, sql := range deletes {
		n, err := p.count(ctx, sql)
		if err != nil {
			return err
		}
		removed += n
	}
	if step.Say(words.Count(removed, "row")); removed > want && !hooked {
		return &session.Error{What: fmt.Sprintf("--reload would remove %d rows, and the files had %d", removed, want), Next: "nothing was changed; check that " + names.SourceFile + " has no collation"}
	}
	return nil
}

// addRelist makes sure that the staged files are still those that were inspected. One that was replaced since may have other columns.
func (p *Plan) addRelist(t *transaction) {
	area := p.Job.View.Area
	if area == nil {
		return
	}
	for _, parts := range inspect.Batches(inspect.Parts(t.items), 5*maxFiles) {
		p.add(copyStep, func(ctx context.Context, _ *progress.Step) error { return p.Job.Relist(ctx, parts) }, area.RelistSQL(inspect.Keys(parts)))
	}
}

func (p *Plan) journalFiles(t *transaction, loaded bool) []journal.File {
	var files []journal.File
	for _, it := range t.items {
		if rows, ok := t.rows[it]; ok || !loaded {
			files = append(files, journal.File{Location: it.Location, Version: ledger.Version(it.File), Rows: rows, Rejected: p.rejected(it)})
		}
	}
	return files
}

func (p *Plan) begin(ctx context.Context, t *transaction) error {
	p.open = t
	if err := p.write(ctx, "BEGIN"); err != nil {
		return err
	}
	res, err := p.Job.Session.Query(ctx, "SELECT CURRENT_TRANSACTION()")
	if err != nil {
		return err
	}
	t.id = res.First().Text(0)
	return p.journal.Add(journal.Entry{Begin: &journal.Transaction{ID: t.id, Files: p.journalFiles(t, false)}})
}

// commit finds out what became of a COMMIT that seems to have failed, since its reply may be all that was lost.
func (p *Plan) commit(ctx context.Context, t *transaction) error {
	if p.insertGap != 0 {
		return &session.Error{What: fmt.Sprintf("the rows that reached the table differ by %d from those counted in the files", p.insertGap), Next: "the transaction was rolled back; run the same command again"}
	}
	if err := p.journal.Add(journal.Entry{Committing: &journal.Transaction{ID: t.id, Files: p.journalFiles(t, true)}}); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := p.write(ctx, "COMMIT"); err != nil {
		var committed bool
		askErr := p.persist(ctx, func(ctx context.Context) (err error) {
			if err = p.Job.Session.Exec(ctx, "ROLLBACK"); err == nil {
				committed, err = ledger.Committed(ctx, p.Job.Session, t.id)
			}
			return err
		})
		if askErr != nil && !p.swaps() {
			p.unsure = true
			return &session.Error{
				What: fmt.Sprintf("it is not known whether %s committed: %s", words.Count(len(t.items), "file"), strings.TrimSuffix(err.Error(), ".")),
				Next: "run the same command again: it looks at what the table holds, and loads only what is missing", Err: err,
			}
		}
		if !committed {
			return err
		}
	}
	p.open, p.committed = nil, append(p.committed, t)
	p.note(journal.Entry{Settled: &journal.Settled{ID: t.id, Committed: true}})
	return nil
}
