// Package run turns a job into a plan and carries it out. A plan is a list of
// operations, each with its SQL; the review prints them and Run executes the
// same values, so what the user approves is what Snowflake receives.
//
// The order of writes follows from the guarantees in docs/guarantees.md: the
// lock first and last, all DDL outside the transaction, the journal before each
// COMMIT, and source files removed only after the last one.
package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/stagelift/stagelift/loader/internal/diagnose"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// Step is one visible step of a plan.
type Step struct {
	Name string   `json:"name"`
	SQL  []string `json:"sql"`
	// Done is set for a step that has run already, while the files were read. Such steps change no table.
	Done bool `json:"done"`
}

// The steps that are named in more than one place.
const (
	lockStep    = "Lock table"
	copyStep    = "Copy"
	queryStep   = "Run query"
	dropOldStep = "Drop old table"
	unlockStep  = "Unlock table"
)

// op is one operation. Neighbours with the same step name are shown as one step.
type op struct {
	step string
	sql  []string
	// do carries it out; if it is nil, the SQL is sent as it stands.
	do func(context.Context, *progress.Step) error
	// tidy marks what must happen however the run ends.
	tidy bool
}

// Plan is a load, ready to run once.
type Plan struct {
	Job       *job.Job
	Summary   string
	Warnings  []string
	Consent   string
	Warehouse Warehouse
	// Items are the files that it loads.
	Items []*inspect.Item
	// Stops is set if the run is known to fail at its first step.
	Stops error

	id       string
	at       time.Time
	mode     string
	lineage  bool
	into     session.Name // The table, or its staging table.
	before   []*progress.Step
	findings *diagnose.Findings
	ops      []op
	state
}

// Build plans a job's load. It changes no table.
func Build(ctx context.Context, j *job.Job, prog *progress.Progress) (*Plan, error) {
	at := time.Now().Truncate(time.Microsecond)
	p := &Plan{
		Job: j, id: journal.NewID(at), at: at, mode: cmp.Or(j.Model.Mode, model.Incremental), into: j.Table.Name,
		Warnings: slices.Clone(j.Warnings), Items: j.Readable(), before: slices.Clone(j.Steps),
	}
	if j.Model.Table == "" {
		return nil, &session.Error{What: "the load has no table", Next: "name one with --table", Usage: true}
	}
	if j.Query != nil {
		if err := p.addQuery(ctx); err != nil {
			return nil, err
		}
		p.addTidying()
		p.summariseQuery()
		return p, nil
	}
	p.lineage = FillsLineage(j)
	aborts := cmp.Or(j.Model.OnError, model.Abort) == model.Abort
	broken := j.Broken()
	if aborts && len(broken) > 0 {
		p.stopAt(broken)
	}
	err := p.admit()
	if err == nil && !aborts && len(j.Set.Items) > 0 {
		err = p.setBadAside(ctx, prog)
	}
	if err == nil && len(p.Items) > 0 {
		err = p.addLoad(ctx)
	}
	if err != nil && (p.Stops == nil || ctx.Err() != nil) {
		return nil, err // A broken file comes first, since it may be the cause of the rest.
	}
	p.addTidying()
	p.summarise()
	return p, nil
}

// FillsLineage reports whether the table has the lineage columns, or will be created with them.
func FillsLineage(j *job.Job) bool {
	return j.Table.HasLineage() || !j.Table.Exists && !j.Model.NoLineage
}

// addLoad adds everything from the lock to the removal of source files.
func (p *Plan) addLoad(ctx context.Context) (err error) {
	if p.Warehouse, err = CurrentWarehouse(ctx, p.Job.Session); err != nil {
		return err
	}
	hooks, err := p.readHooks(p.Job.Model.Hooks)
	if err != nil {
		return err
	}
	p.addLock()
	p.addRecheck()
	if w := p.Job.View.Wanted; w != nil {
		p.add("Create stage", nil, w.SQL)
	}
	swaps := p.swaps()
	if swaps {
		err = p.addStaging(ctx)
	} else {
		err = p.addTable()
	}
	if err != nil {
		return err
	}
	if err := p.addTransactions(hooks); err != nil {
		return err
	}
	if swaps {
		p.addSwap()
	}
	p.addHooks("Run after hooks", hooks.after, p.Job.Table.Name)
	if p.Job.Model.Purge {
		p.addPurge()
	}
	return nil
}

// swaps reports whether the load goes through a staging table. A table's own stage would be dropped with the old table, files and all.
func (p *Plan) swaps() bool {
	j := p.Job
	if j.Query != nil {
		return p.mode == model.Overwrite && (!j.Table.Exists || !j.Model.NoStagingTable && !p.readsTableStage())
	}
	ownStage := j.View.Area != nil && j.View.Area.Table != nil && *j.View.Area.Table == j.Table.Name
	return p.mode == model.Overwrite && !j.Model.NoStagingTable && !ownStage
}

// Mode returns how the rows meet those that the table holds.
func (p *Plan) Mode() string { return p.mode }

func (p *Plan) add(step string, do func(context.Context, *progress.Step) error, sql ...string) {
	p.ops = append(p.ops, op{step: step, sql: sql, do: do})
}

func (p *Plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, p.Job.Session.Mask(fmt.Sprintf(format, args...)))
}

// Steps returns the steps that have run, and then those that will, with secrets masked.
func (p *Plan) Steps() []Step {
	var steps []Step
	for _, s := range p.before {
		steps = append(steps, Step{Name: s.Snapshot().Name, SQL: append([]string{}, s.SQL()...), Done: true})
	}
	for i, o := range p.ops {
		if i == 0 || o.step != p.ops[i-1].step {
			steps = append(steps, Step{Name: o.step, SQL: []string{}})
		}
		for _, sql := range o.sql {
			steps[len(steps)-1].SQL = append(steps[len(steps)-1].SQL, p.Job.Session.Mask(sql))
		}
	}
	return steps
}
