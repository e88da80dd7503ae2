package run

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// state is what a run has done so far, and so what there is to take back.
type state struct {
	lock
	journal *journal.Writer
	started atomic.Bool

	grants       []grant
	landings     []string
	landingNames map[string]string
	irreversible string
	// batches counts the transactions that the files are spread over.
	batches int

	// identity tells the table that takes the rows from others of its name.
	identity string
	// made and staging are set while the table, or the staging table, may exist and is ours to drop.
	made, staging bool
	added         []string // Columns.
	open          *transaction
	committed     []*transaction
	swapped       bool
	// unsure is set if a COMMIT or a SWAP may or may not have happened.
	unsure bool
	// aborted is set if the findings stopped the run, and are not rows that it left out.
	aborted bool
	// changed is the table's change token after the run, for an undo.
	changed string
	// queried counts the rows that a model's query brought.
	queried int64

	// skipped are the files that Snowflake's load metadata kept out, and suspects those to search for bad rows.
	skipped, suspects        []*inspect.Item
	copiedFiles, copiedBytes int64
	// filtered counts the rows that the where filter left out.
	filtered int64
	// insertGap is the rows that came from landing tables, less those that should have.
	insertGap int64
}

// Run carries the plan out. The Result is never nil, and is true also when there is an error.
// When ctx is cancelled it takes back what is not committed before it returns.
func (p *Plan) Run(ctx context.Context, prog *progress.Progress) (*Result, error) {
	began := time.Now()
	ctx = session.WithTag(ctx, "run "+p.id)
	if err := p.start(ctx); err != nil {
		return &Result{Status: statusOf(err), Warnings: p.Warnings}, err
	}
	defer p.closeFile()
	progress.Add(prog, p.before...)
	var steps []*progress.Step
	var groups [][]op
	for i, o := range p.ops {
		if i == 0 || o.step != p.ops[i-1].step {
			steps, groups = append(steps, progress.NewStep(o.step)), append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], o)
	}
	progress.Add(prog, steps...)
	var err error
	for i, ops := range groups {
		if ops[0].tidy {
			break
		}
		if err != nil {
			steps[i].Skip()
			continue
		}
		err = steps[i].Run(ctx, func(ctx context.Context, step *progress.Step) error { return p.runOps(ctx, ops, step) })
		groups[i] = nil
	}
	err = p.finish(ctx, err, steps, groups, prog)
	res := p.result(err)
	res.Took, res.Warehouse = time.Since(began), warehouseTime(slices.Concat(p.before, steps))
	for _, step := range p.before {
		res.Took += step.Snapshot().Elapsed
	}
	p.end(res, err)
	res.Warnings = p.Warnings
	return res, err
}

func (p *Plan) runOps(ctx context.Context, ops []op, step *progress.Step) error {
	for _, o := range ops {
		if err := ctx.Err(); err != nil {
			return err
		}
		if o.do != nil {
			if err := o.do(ctx, step); err != nil {
				return err
			}
			continue
		}
		for _, sql := range o.sql {
			if err := p.Job.Session.Exec(ctx, sql); err != nil {
				return err
			}
		}
	}
	return nil
}

// start opens the journal, unless there is nothing to do or to remember.
func (p *Plan) start(ctx context.Context) error {
	j := p.Job
	if p.started.Swap(true) || j.Spent.Swap(true) {
		return &session.Error{What: "this plan is out of date, since it or another of the same files has run", Next: "plan the load again"}
	}
	if len(j.Set.Items) == 0 && j.Query == nil {
		return nil
	}
	if j.Session.ReadOnly() {
		return &session.Error{What: "--read-only refuses a load: it would change " + j.Table.Name.String(), Next: "`stagelift check` and `stagelift plan` work read-only; leave the flag out to load"}
	}
	text, err := j.Portable().Marshal()
	if err != nil {
		return err
	}
	p.journal, err = j.Journal.Create(journal.Start{
		Run: p.id, At: p.at, Table: j.Table.Name.String(), Mode: p.mode, Model: j.Session.Mask(string(text)), Files: inspect.Paths(j.Belonging()), Only: j.Only,
		Created: !j.Table.Exists, Irreversible: p.irreversible, Reload: j.Model.Reload && p.mode == model.Incremental, Altered: p.altered(),
	})
	if err == nil && p.identity != "" {
		err = p.journal.Add(journal.Entry{Table: p.identity})
	}
	if err != nil {
		return err
	}
	j.LastRun.Store(&p.id)
	return j.SetZone(ctx, job.Zone(j.Model), false)
}

// altered names the columns that the run adds to a table that is there, or widens in it.
func (p *Plan) altered() (columns []string) {
	j := p.Job
	for i, c := range j.Columns {
		if j.Table.Exists && !p.swaps() && (c.Retyped || c.New && j.Model.NewColumns == "add") {
			columns = append(columns, j.Model.Columns[i].Stored())
		}
	}
	return columns
}

// write sends a short statement that changes something. It is not cancelled
// halfway, since then no one would know whether it ran.
func (p *Plan) write(ctx context.Context, sql string) error {
	return p.Job.Session.Exec(context.WithoutCancel(ctx), sql)
}

// persist does clean-up work in spite of a cancel, a failed request or an expired session.
func (p *Plan) persist(ctx context.Context, work func(context.Context) error) error {
	return persist(ctx, p.Job.Session, work)
}

func persist(ctx context.Context, s *session.Session, work func(context.Context) error) (err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
	defer cancel()
	for range 2 {
		if s.Lost() {
			if err = s.Reconnect(ctx); err != nil {
				continue
			}
		}
		if err = work(ctx); err == nil || errors.Is(err, context.DeadlineExceeded) {
			break
		}
	}
	return err
}

// note writes to the journal what has happened already, and so cannot fail the run.
func (p *Plan) note(e journal.Entry) {
	if p.journal == nil {
		return
	}
	if err := p.journal.Add(e); err != nil && !slices.Contains(p.Warnings, err.Error()) {
		p.warn("%s", err)
	}
}
