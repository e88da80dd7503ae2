package run

import (
	"context"
	"fmt"

	"github.com/stagelift/stagelift/loader/internal/diagnose"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// mostRagged is how many ragged rows of one file can be left out by number.
const mostRagged = 5000

// stopAt makes the run fail with the exact lines of files that are known to be broken.
func (p *Plan) stopAt(broken []*inspect.Item) {
	first := broken[0] // The summary, the plan and the run all name this one.
	stop := &session.Error{
		What: "there are rows with the wrong number of fields in " + first.Path,
		Next: "`stagelift check` shows each line; --on-error skip-file or skip-row loads the rest",
	}
	if first.Fault != nil {
		fault := p.Job.FaultProblem(first)
		stop.What, stop.Next = fault.Place()+": "+fault.Message, fault.Next
	}
	if len(broken) > 1 {
		stop.What += " (the first of " + words.Count(len(broken), "broken file") + ")"
	}
	p.Stops = stop
	p.add("Check rows", func(ctx context.Context, step *progress.Step) error {
		suspects := broken
		if inspect.Size(p.Job.Set.Items) < smallBytes { // Then every problem is shown at once.
			suspects = p.Job.Belonging()
		}
		return p.explain(ctx, p.Stops, first.Path, suspects, step)
	})
}

// setBadAside finds the bad rows before the load, so that the plan names exactly what it takes.
func (p *Plan) setBadAside(ctx context.Context, prog *progress.Progress) error {
	step := progress.NewStep("Check rows")
	progress.Add(prog, step)
	p.before = append(p.before, step)
	err := step.Run(ctx, func(ctx context.Context, step *progress.Step) (err error) {
		p.findings, err = diagnose.Check(ctx, p.Job, p.Job.Belonging(), step)
		return err
	})
	if err != nil {
		return err
	}
	byRow := p.Job.Model.OnError == model.SkipRow
	if byRow && p.findings.More {
		return &session.Error{
			What: fmt.Sprintf("more than %s are bad, too many to keep and to leave out one by one", words.Count(diagnose.MaxRows, "row")),
			Next: "`stagelift check` shows the causes; mend the model, or use --on-error skip-file",
		}
	}
	p.Items = inspect.Filter(p.Items, func(it *inspect.Item) bool {
		bad, listed := p.findings.Bad[it.Path]
		return !p.findings.Unreadable[it.Path] && (!listed || byRow && bad != it.Records-it.Blank && it.Ragged <= mostRagged)
	})
	if err := p.findings.Err(); err != nil {
		files, rows := p.findings.Counts()
		p.warn("--on-error %s leaves out %s, for %s in %s: %s", p.Job.Model.OnError, p.leftOut(), words.Count(rows, "bad row"), words.Count(files, "file"), err)
	}
	return nil
}

func (p *Plan) leftOut() string {
	var rows int64
	for _, it := range p.Items {
		rows += p.rejected(it)
	}
	switch whole := len(p.failedItems()); {
	case rows == 0:
		return words.Count(whole, "file")
	case whole > 0:
		return words.Count(whole, "file") + " and " + words.Count(rows, "row")
	}
	return words.Count(rows, "row")
}

// rejected is how many of a file's rows are left out.
func (p *Plan) rejected(it *inspect.Item) int64 {
	if p.findings == nil {
		return 0
	}
	return p.findings.Bad[it.Path]
}
