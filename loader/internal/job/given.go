package job

import (
	"context"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/model"
)

// Given is how someone else's COPY judges rows. A check goes by it, and not by stagelift's stricter guards.
type Given struct {
	Values []sqlgen.Value
	// BlankRecords is set if an empty line counts as a record.
	BlankRecords bool
}

// OpenGiven makes a job of exactly the listed files, which are staged and read with the model's format options.
func (e *Env) OpenGiven(ctx context.Context, m model.Model, table *ledger.Table, li *source.Listing, given *Given) (_ *Job, err error) {
	f := &Files{Env: e, Table: table, signIn: e.Session.Place().Session}
	if f.View, err = e.Ledger().Status(ctx, table, li); err != nil {
		return nil, err
	}
	f.Chosen = f.View.Files
	f.newSet(0)
	f.Only = inspect.Paths(f.Set.Items)
	if err := e.SetZone(ctx, Zone(m), true); err != nil {
		return nil, err
	}
	if err := f.inspect(ctx, m, nil); err != nil {
		return nil, err
	}
	j, err := f.complete(ctx, m, false)
	if err == nil {
		j.Given = given
	}
	return j, err
}
