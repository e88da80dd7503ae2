package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/scratch"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// Reader reads statuses for one session.
type Reader struct {
	Session *session.Session
	Scratch *scratch.Space
	Journal *journal.Store
}

// View is a listing with each file's status, and what else was learned on the way. Its maps go by a file's Key.
type View struct {
	*source.Listing
	// MovedFrom holds the location under which a moved file's rows stand.
	MovedFrom map[string]string
	// Outdated holds the repeats whose original has had other bytes since.
	Outdated map[string]bool
	// Undone holds the files whose rows we took out again, although Snowflake may remember them.
	Undone map[string]bool
	// Tried holds the files of our own transactions that did not commit.
	Tried map[string]bool
	// Bare holds the files whose rows are in the table without lineage, where they cannot be found again.
	Bare map[string]bool
	// Rowless holds the files that are ignored because a run found no row in them, with that run.
	Rowless map[string]*journal.Run
	// BareRows counts the table's rows without lineage.
	BareRows int64
	// Pipes load into the table too. They are looked for only if it has rows without lineage.
	Pipes []string
	// Runs are the outlines of this machine's runs into the table, oldest first.
	Runs []*journal.Run

	lineage *lineage
}

// Status compares a listing with a table.
func (r Reader) Status(ctx context.Context, table *Table, li *source.Listing) (*View, error) {
	v := &View{
		Listing: li.Clone(), Runs: r.Journal.Outlines(table.Name.String()),
		MovedFrom: map[string]string{}, Outdated: map[string]bool{}, Undone: map[string]bool{}, Tried: map[string]bool{}, Bare: map[string]bool{},
		Rowless: map[string]*journal.Run{},
	}
	var open []*source.File
	for i := range v.Files {
		if f := &v.Files[i]; f.Status != source.Ignored {
			f.Status, f.Reason, f.Rows, f.RepeatOf = source.New, "", 0, ""
			open = append(open, f)
		}
	}
	if li.Area == nil {
		if err := source.Hash(ctx, open); err != nil {
			return nil, err
		}
	}
	held, err := readLineage(ctx, r.Session, table, v.Listing)
	if err != nil {
		return nil, err
	}
	if err := held.compareKeys(ctx, &inspect.Set{Session: r.Session, Scratch: r.Scratch, Area: li.Area, Limit: 1}, v.Listing); err != nil {
		return nil, err
	}
	v.BareRows, v.lineage = held.bare, held
	if open = v.byLineage(open, held); len(open) > 0 {
		past, err := r.recall(ctx, table, v, held.bare)
		if err != nil {
			return nil, err
		}
		for _, f := range open {
			if past.judge(v, f); f.Rows > 0 {
				v.Bare[f.Key] = true
			}
		}
	}
	v.findRepeats(open)
	return v, nil
}

// byLineage settles the files that have rows in the table, and returns the rest.
func (v *View) byLineage(files []*source.File, l *lineage) (rest []*source.File) {
	runs, appends := map[int64]string{}, map[int64]bool{}
	for _, run := range v.Runs {
		runs[run.At.UnixMicro()], appends[run.At.UnixMicro()] = " by run "+run.Run, run.Mode == model.Append
	}
	reasons := map[int64]string{}
	when := func(h held) string {
		at := h.at.UnixMicro()
		if reasons[at] == "" {
			reasons[at] = "loaded " + stamp(h.at) + runs[at]
		}
		return reasons[at]
	}
	settle := func(f *source.File, h held, how string) {
		if f.Status, f.Reason = source.Loaded, when(h)+how; h.inPart {
			f.Status, f.Reason = source.Failed, f.Reason+", but only in part; --reload replaces its rows"
		}
	}
	for _, f := range files {
		versions := l.byLocation[v.Location(*f)]
		for _, h := range versions {
			f.Rows += h.rows
		}
		slices.SortFunc(versions, func(a, b held) int { return a.at.Compare(b.at) })
		if len(versions) > 1 && slices.ContainsFunc(versions[1:], func(h held) bool { return !appends[h.at.UnixMicro()] }) {
			f.Status = source.Changed
			f.Reason = fmt.Sprintf("the table holds %d versions of it, the last %s; --reload keeps only the present one", len(versions), when(versions[len(versions)-1]))
		} else if i := slices.IndexFunc(versions, func(h held) bool { return l.same(h, *f) }); i >= 0 {
			settle(f, versions[i], "")
		} else if len(versions) > 0 {
			f.Status, f.Reason = source.Changed, "changed since it was "+when(versions[0])
		} else {
			rest = append(rest, f)
		}
	}
	if len(rest) == 0 || !l.keysMatch {
		return rest
	}
	twins := l.byTag()
	return slices.DeleteFunc(rest, func(f *source.File) bool {
		if f.Tag == "" || len(twins[f.Tag]) == 0 {
			return false
		}
		if i := movedFrom(v.Location(*f), twins[f.Tag]); i >= 0 && v.Area == nil {
			h := twins[f.Tag][i]
			f.Rows, v.MovedFrom[f.Key] = h.rows, h.location
			settle(f, h, " from "+h.location)
			twins[f.Tag] = slices.Delete(twins[f.Tag], i, i+1) // One old file answers for one new one.
			return true
		}
		if v.Sheet == "" {
			f.RepeatOf = twins[f.Tag][0].location
		}
		return false
	})
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// Version is how a journal tells one version of a file from another.
func Version(f source.File) string {
	if f.Tag != "" {
		return f.Tag
	}
	return fmt.Sprintf("%d@%d", f.Size, f.Modified.Unix())
}
