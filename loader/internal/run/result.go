package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/problem"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// The ways in which a run ends.
const (
	OK         = "ok"
	NothingNew = "nothing_new"
	Partial    = "partial"
	Failed     = "failed"
	Cancelled  = "cancelled"
)

// Result is what a run did. It counts only rows that readers of the table can see.
type Result struct {
	// Run is the run's id. One that found no file to look at leaves no journal.
	Run          string   `json:"run"`
	Status       string   `json:"status"`
	FilesLoaded  int      `json:"files_loaded"`
	FilesSkipped int      `json:"files_skipped"`
	FilesFailed  int      `json:"files_failed"`
	RowsLoaded   int64    `json:"rows_loaded"`
	RowsRejected int64    `json:"rows_rejected"`
	Warnings     []string `json:"warnings"`
	// Failed lists the files that FilesFailed counts. None of their rows is loaded.
	Failed []FailedFile `json:"failed_files"`
	// Took is the time of all its steps, the reading of files included.
	Took time.Duration `json:"-"`
	// Warehouse is the time of the steps that kept the warehouse busy, reading included. Snowflake bills at least a minute for each start.
	Warehouse time.Duration `json:"-"`
	// Report holds the bad rows, and is nil if there were none.
	Report *problem.Report `json:"-"`
}

// FailedFile is a file that a run left out whole, with the first of its problems.
type FailedFile struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// failedFiles gives each failed item its reason.
func (p *Plan) failedFiles(report *problem.Report) []FailedFile {
	first := map[string]string{}
	if report != nil {
		for _, problem := range slices.Backward(report.Problems) {
			first[problem.File] = problem.Place() + ": " + problem.Message
		}
	}
	files := []FailedFile{}
	for _, it := range p.failedItems() {
		if it.Fault != nil && first[it.Path] == "" {
			first[it.Path] = it.Fault.What
		}
		files = append(files, FailedFile{it.Path, cmp.Or(first[it.Path], "it has bad rows")})
	}
	return files
}

func statusOf(err error) string {
	if errors.Is(err, context.Canceled) {
		return Cancelled
	}
	return Failed
}

// visible reports whether readers of the table see rows of this run.
func (p *Plan) visible() bool { return p.swapped || len(p.committed) > 0 && !p.swaps() }

func (p *Plan) isCommitted(it *inspect.Item) bool {
	return slices.ContainsFunc(p.committed, func(t *transaction) bool {
		_, ok := t.rows[it]
		return ok
	})
}

// failedItems returns the files with a problem of which nothing is loaded.
func (p *Plan) failedItems() []*inspect.Item {
	if p.findings == nil {
		return p.Job.Broken()
	}
	planned := map[*inspect.Item]bool{}
	for _, it := range p.Items {
		planned[it] = !p.aborted
	}
	return inspect.Filter(p.Job.Set.Items, func(it *inspect.Item) bool {
		_, bad := p.findings.Bad[it.Path]
		return (bad || p.findings.Unreadable[it.Path]) && !planned[it]
	})
}

func (p *Plan) result(err error) *Result {
	j := p.Job
	res := &Result{Run: p.id, FilesSkipped: j.Loaded + j.Aside + len(j.Strays()) + len(p.skipped), FilesFailed: len(p.failedItems())}
	for _, t := range p.committed {
		if p.visible() {
			res.FilesLoaded, res.RowsLoaded = res.FilesLoaded+len(t.rows), res.RowsLoaded+t.total()+p.queried
		}
	}
	if p.findings != nil && len(p.findings.Problems) > 0 {
		res.Report = &p.findings.Report
		_, res.RowsRejected = p.findings.Counts()
	}
	res.Failed = p.failedFiles(res.Report)
	if len(p.skipped) > 0 && j.Table.HasLineage() && j.View.BareRows == 0 {
		p.warn("Snowflake remembers loading these, although their rows are not in the table, and skipped them (--reload loads them): %s", words.List(inspect.Paths(p.skipped)))
	} else if len(p.skipped) > 0 {
		p.warn("Snowflake's load metadata says that these are loaded, so they were skipped: %s", words.List(inspect.Paths(p.skipped)))
	}
	if p.filtered > 0 && p.visible() {
		p.warn("the where filter left out %s", words.Count(p.filtered, "row"))
	}
	unreplaced := j.Model.Reload && slices.ContainsFunc(j.Set.Items, func(it *inspect.Item) bool { return it.Empty() && it.Rows > 0 })
	switch {
	case err != nil && (statusOf(err) == Cancelled || !p.visible()):
		res.Status = statusOf(err)
	case err != nil, j.Lacking, unreplaced, len(j.Strays()) > 0, res.FilesFailed > 0, res.RowsRejected > 0:
		res.Status = Partial
	case res.FilesLoaded == 0 && (j.Query == nil || j.Query.Adds && p.queried == 0):
		res.Status = NothingNew
	default:
		res.Status = OK
	}
	return res
}

// noteLastChange asks for the table's change token while the lock is held, so that an undo can tell whether anyone wrote later.
func (p *Plan) noteLastChange(ctx context.Context) {
	if p.visible() && (p.mode == model.Overwrite || p.made) {
		p.changed, _ = lastChange(ctx, p.Job.Session, p.Job.Table.Name)
	}
}

func lastChange(ctx context.Context, s *session.Session, table session.Name) (string, error) {
	res, err := s.Query(ctx, "SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME("+session.Literal(table.String())+")")
	if err != nil {
		return "", err
	}
	return res.First().Text(0), nil
}

// end closes the journal.
func (p *Plan) end(res *Result, err error) {
	var left []journal.File
	for _, it := range inspect.Filter(p.Job.Set.Items, (*inspect.Item).Empty) {
		left = append(left, journal.File{Location: it.Location, Version: ledger.Version(it.File)})
	}
	if res.Report != nil {
		p.note(journal.Entry{Report: res.Report})
	}
	failed := p.failedFiles(res.Report)
	for i, it := range p.failedItems() {
		left = append(left, journal.File{Location: it.Location, Version: ledger.Version(it.File), Failure: failed[i].Reason})
	}
	if len(left) > 0 {
		p.note(journal.Entry{Left: left})
	}
	end := &journal.End{
		At: time.Now(), Status: res.Status, FilesLoaded: res.FilesLoaded, FilesFailed: res.FilesFailed,
		RowsLoaded: res.RowsLoaded, RowsRejected: res.RowsRejected, Changed: p.changed,
	}
	if err != nil {
		end.Error = err.Error()
	}
	p.note(journal.Entry{End: end})
}
