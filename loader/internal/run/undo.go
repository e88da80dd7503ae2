package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// Undo takes one run back, whole or not at all.
type Undo struct {
	Summary string
	SQL     []string

	env   *job.Env
	run   *journal.Run
	table session.Name
	do    func(context.Context) error
}

// PlanUndo says what undoing a run would do, or why it cannot be done. It changes nothing.
func PlanUndo(ctx context.Context, env *job.Env, run *journal.Run) (*Undo, error) {
	name, err := session.ParseName(run.Table)
	if err != nil {
		return nil, err
	}
	u := &Undo{env: env, run: run, table: name}
	switch {
	case !run.Undone.IsZero():
		return nil, u.refuse("it is undone already", "`stagelift history` lists the runs")
	case run.Refused:
		return nil, u.refuse("it stopped before it began, and loaded nothing", "`stagelift history` lists the runs; name the one to undo")
	case len(run.Loaded) == 0 && run.Unsettled == nil && run.Swap == nil && (run.End == nil || run.End.RowsLoaded == 0): // A query brings rows and no files.
		return nil, u.refuse("it loaded nothing", "`stagelift history` lists the runs; name the one to undo")
	case run.Irreversible != "":
		return nil, u.refuse(run.Irreversible, "put the table right by hand, or load it anew with --mode overwrite")
	}
	table, err := ledger.Describe(ctx, env.Session, name)
	switch {
	case err != nil:
		return nil, err
	case !table.Exists:
		return nil, u.refuse(run.Table+" does not exist", "there is nothing to take back")
	case run.Mode == model.Overwrite:
		err = u.planSwapBack(ctx, table)
	default:
		err = u.planDelete(ctx, table)
	}
	if err != nil {
		return nil, err
	}
	return u, nil
}

func (u *Undo) refuse(why, next string) error {
	return &session.Error{What: fmt.Sprintf("run %s cannot be undone: %s", u.run.Run, why), Next: "nothing was changed; " + next}
}

func rowsOf(files []journal.File) (rows int64) {
	for _, f := range files {
		rows += f.Rows
	}
	return rows
}

func (u *Undo) planDelete(ctx context.Context, table *ledger.Table) error {
	s, run := u.env.Session, u.run
	if !table.HasLineage() {
		return u.refuse(run.Table+" has no lineage columns, so its rows cannot be told from the others", "delete them by hand")
	}
	where := fmt.Sprintf(" FROM %s WHERE %s = %s", u.table, names.LoadedAt, sqlgen.Moment(run.At))
	res, err := s.Query(ctx, "SELECT COUNT(*)"+where)
	if err != nil {
		return err
	}
	have, loaded := res.First().Int(0), rowsOf(run.Loaded)
	if run.Unsettled != nil && have > loaded {
		loaded += rowsOf(run.Unsettled.Files)
	}
	// With all of its rows gone and no later run, an earlier undo was cut off before it could say so.
	later := slices.ContainsFunc(u.env.Journal.Outlines(run.Table), func(r *journal.Run) bool { return r.At.After(run.At) && len(r.Loaded) > 0 && r.Undone.IsZero() })
	if have != loaded && (have > 0 || later || table.Identity != run.TableCreated) {
		return u.refuse(fmt.Sprintf("it loaded %s, and the table now has %d of them, so they were deleted, copied or replaced since", words.Count(loaded, "row"), have), "put the table right by hand")
	}
	u.Summary = fmt.Sprintf("Delete from %s the %s that run %s loaded, with any UPDATE made to them since. Its %s will count as new again.",
		u.table, words.Count(have, "row"), run.Run, words.Count(len(run.Loaded), "file"))
	if len(run.Altered) > 0 {
		u.Summary += " The columns that it added or widened stay: " + words.List(run.Altered) + "."
	}
	u.SQL = []string{"DELETE" + where}
	u.do = func(ctx context.Context) error { return u.insist(ctx, u.SQL[0]) }
	return nil
}

// insist sends a statement that is harmless to repeat if its reply was lost.
func (u *Undo) insist(ctx context.Context, sql string) error {
	return persist(ctx, u.env.Session, func(ctx context.Context) error { return u.env.Session.Exec(ctx, sql) })
}

func (u *Undo) planSwapBack(ctx context.Context, table *ledger.Table) error {
	s, run := u.env.Session, u.run
	if run.Swap == nil || table.Identity != run.TableCreated {
		return u.refuse(run.Table+" is not the table that it made: it never took the name, or was replaced since", "undo the later run first")
	}
	changed, err := lastChange(ctx, s, u.table)
	if err != nil {
		return err
	}
	if run.End == nil || run.End.Changed == "" {
		return u.refuse("it was cut off before it could note the table's state, so later writes cannot be ruled out", "UNDROP TABLE "+run.Swap.Staging+" brings the old table back under that name")
	}
	if changed != run.End.Changed {
		return u.refuse(run.Table+" was written to since, and those writes would be lost", "UNDROP TABLE "+run.Swap.Staging+" brings the old table back under that name")
	}
	if run.Swap.Replaced == "" {
		u.Summary = fmt.Sprintf("Drop %s with its %s: it did not exist before run %s.", u.table, words.Count(table.Rows, "row"), run.Run)
		u.SQL = []string{"DROP TABLE IF EXISTS " + u.table.String()}
		u.do = func(ctx context.Context) error { return u.insist(ctx, u.SQL[0]) }
		return nil
	}
	old := stagingName(u.table, run.Run)
	u.Summary = fmt.Sprintf("Bring back %s as it was before run %s, in place of its %s now.", u.table, run.Run, words.Count(table.Rows, "row"))
	u.SQL = []string{"UNDROP TABLE " + old.String(), "ALTER TABLE " + u.table.String() + " SWAP WITH " + old.String(), "DROP TABLE IF EXISTS " + old.String()}
	u.do = func(ctx context.Context) error { return u.swapBack(ctx, old) }
	return nil
}

// swapBack goes by which table has which name after each statement, not by the statement's reply.
func (u *Undo) swapBack(ctx context.Context, old session.Name) error {
	s := u.env.Session
	send := func(sql string, name session.Name) (done bool, err error) {
		err = s.Exec(ctx, sql)
		lookErr := persist(ctx, s, func(ctx context.Context) error {
			family, err := ledger.Show(ctx, s, u.table)
			done = err == nil && family.Table(name).Identity == u.run.Swap.Replaced
			return err
		})
		return done, errors.Join(err, lookErr)
	}
	back, err := send(u.SQL[0], old)
	if !back && (err == nil || session.Explain(err).Code != 0) {
		return u.refuse("Snowflake no longer retains the old table", "load the old files again with --mode overwrite")
	}
	if back {
		if back, err = send(u.SQL[1], u.table); back {
			err = nil
		}
	}
	return errors.Join(err, u.insist(ctx, u.SQL[2]))
}

// Run takes the table's lock, makes sure that the plan still holds, and carries it out. Once begun it is not cancelled.
func (u *Undo) Run(ctx context.Context) (err error) {
	// The lock bears the undone run's id, so that whoever finds it dead also clears the old table.
	l := lock{env: u.env, table: u.table, run: u.run.Run}
	if err := l.takeFile(); err != nil {
		return err
	}
	defer l.closeFile()
	ctx = context.WithoutCancel(session.WithTag(ctx, "undo "+u.run.Run))
	defer func() { err = errors.Join(err, persist(ctx, u.env.Session, l.release)) }()
	if _, err := l.take(ctx, false); err != nil {
		return err
	}
	now, err := PlanUndo(ctx, u.env, u.run)
	if err != nil {
		return err
	}
	if now.Summary != u.Summary {
		return u.refuse("the table changed a moment ago", "run the same command again")
	}
	if err := now.do(ctx); err != nil {
		return err
	}
	return u.run.Writer.Add(journal.Entry{Undone: time.Now()})
}
