package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/run"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// RunInfo is a run that stopped before its end.
type RunInfo struct {
	Run, Table, Source string
	// Status is interrupted, cancelled or partial.
	Status             string
	At                 time.Time
	Files, FilesLoaded int
}

// alive reports whether a run has no end and this machine is loading its table now.
func (l *Loader) alive(r *journal.Run) bool {
	name, err := session.ParseName(r.Table)
	return err == nil && r.End == nil && run.Alive(l.env, name)
}

// Unfinished returns the recent runs that were cut off and that no later run followed, newest first. It sends no statement.
func (l *Loader) Unfinished() []RunInfo {
	var found []RunInfo
	seen := map[string]bool{}
	for _, r := range slices.Backward(l.env.Journal.All(50)) {
		if r.Refused {
			continue
		}
		info := RunInfo{Run: r.Run, Table: r.Table, Status: "interrupted", At: r.At, Files: len(r.Files), FilesLoaded: len(r.Loaded)}
		if r.End != nil {
			info.Status = r.End.Status
		}
		stopped := r.End == nil || r.End.Status == run.Cancelled || r.End.Status == run.Partial && r.End.Error != "" && r.Report == nil
		if m, err := model.Parse("", []byte(r.Model)); err == nil && stopped && !seen[r.Table] && r.Damage == nil && r.Undone.IsZero() && m.Source != "-" && !l.alive(r) {
			info.Source = m.Source
			found = append(found, info)
		}
		seen[r.Table] = true
	}
	return found
}

// RecordRefusal notes a load of m that ended with cause before it had a run: History and Errors then tell of it,
// and "last" no longer means the run before it. It is for a load that was meant to happen, not for a plan or a check.
func (l *Loader) RecordRefusal(m model.Model, cause error) error {
	s, at := l.env.Session, time.Now()
	start := journal.Start{Run: journal.NewID(at), At: at, Table: m.Table, Mode: cmp.Or(m.Mode, model.Incremental), Reload: m.Reload, Refused: true}
	if name, err := s.Resolve(m.Table); err == nil {
		start.Table = name.String()
	}
	w, err := l.env.Journal.Create(start)
	if err != nil {
		return err
	}
	if errors.Is(cause, context.Canceled) {
		return w.Add(journal.Entry{End: &journal.End{At: at, Status: run.Cancelled}})
	}
	e := session.Explain(cause)
	problem := Problem{Message: s.Mask(e.What), Cause: "the load was refused", Next: s.Mask(e.Next)}
	return errors.Join(
		w.Add(journal.Entry{Report: &Report{Problems: []Problem{problem}}}),
		w.Add(journal.Entry{End: &journal.End{At: at, Status: run.Failed, Error: problem.Message}}),
	)
}

// LastRun returns the latest run that this Loader began, if any. It sends no statement.
func (l *Loader) LastRun() (Event, bool) {
	id := l.env.LastRun.Load()
	if id == nil {
		return Event{}, false
	}
	r, err := l.env.Journal.Find(*id)
	if err != nil {
		return Event{}, false
	}
	return l.runEvents([]*journal.Run{r})[0], true
}

// Resume returns the job that goes on from a run: its model and its files, less those that are in the table.
// id is a run's id or "last".
func (l *Loader) Resume(ctx context.Context, id string, p *Progress) (*Job, error) {
	r, err := l.env.Journal.Find(id)
	if err != nil {
		return nil, err
	}
	refuse := func(why, next string) (*Job, error) {
		return nil, &session.Error{What: fmt.Sprintf("run %s cannot be resumed: %s", r.Run, why), Next: next}
	}
	m, err := model.Parse("the journal of run "+r.Run, []byte(r.Model))
	finished := r.End != nil && r.End.Status == run.OK
	switch {
	case r.Refused:
		return refuse("it stopped before it began", "run the load again; to resume an earlier run, name it from `stagelift history`")
	case err != nil:
		return refuse(err.Error(), "run the load again, which goes by what the table holds")
	case l.alive(r):
		return refuse("a run into "+r.Table+" is going on now", "wait for it to end")
	case !r.Undone.IsZero():
		return refuse("it was undone", "start a new load")
	case m.Source == "-", strings.Contains(r.Model, "****"):
		return refuse("its input or its secrets were not kept", "run the same command again")
	case finished && r.Mode == model.Overwrite:
		return refuse("it finished", "start a new load")
	}
	only := r.Files
	if m.BreakLock = false; r.Mode == model.Overwrite {
		if only = r.Only; m.NewColumns == "stop" {
			m.NewColumns = ""
		}
	} else if len(r.Loaded) > 0 || r.Unsettled != nil {
		// An append or a reload is one transaction. If that may have committed, only what is missing is loaded.
		m.Mode, m.Reload = model.Incremental, false
	}
	job, err := l.Open(ctx, Request{Model: m, Only: only}, p)
	if err == nil && !finished && job.j.Query == nil && len(job.j.Set.Items) == 0 && !job.j.Lacking {
		err = conclude(r)
	}
	return job, err
}

// conclude ends the journal of a run that was cut off with nothing left to load.
func conclude(r *journal.Run) error {
	files := r.Loaded
	if r.Unsettled != nil {
		files = slices.Concat(files, r.Unsettled.Files)
	}
	end := &journal.End{At: time.Now(), Status: run.OK, FilesLoaded: len(files)}
	for _, f := range files {
		end.RowsLoaded += f.Rows
	}
	return r.Writer.Add(journal.Entry{End: end})
}

// Undo takes one run back. Its Summary and SQL say how.
type Undo = run.Undo

// PlanUndo says what undoing a run would do. It refuses what cannot be done whole, or would discard later writes.
func (l *Loader) PlanUndo(ctx context.Context, id string) (*Undo, error) {
	r, err := l.env.Journal.Find(id)
	if err != nil {
		return nil, err
	}
	return signedIn(ctx, l.env, func() (*Undo, error) { return run.PlanUndo(ctx, l.env, r) })
}
