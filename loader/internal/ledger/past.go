package ledger

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/upload"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
)

// noted is a file as a journal has it.
type noted struct {
	journal.File
	run *journal.Run
}

// past is what is remembered of files that lineage says nothing about.
type past struct {
	table *Table
	// bare counts the table's rows without lineage, and explained those that the journals account for.
	bare, explained int64
	// loaded holds our latest committed load of each location; left our latest look at one that we did not load.
	loaded, left  map[string]noted
	undone, tried map[string]bool
	// unsure holds files whose transaction ended in a way that no one can tell any more.
	unsure  map[string]bool
	damaged bool

	history map[string]Load
	// Snowflake's history reaches back to since, and its load metadata to metadataSince.
	since, metadataSince time.Time
}

// recall gathers what the journals and Snowflake's load history remember of a table.
func (r Reader) recall(ctx context.Context, table *Table, v *View, bare int64) (*past, error) {
	p := &past{table: table, bare: bare, loaded: map[string]noted{}, left: map[string]noted{},
		undone: map[string]bool{}, tried: map[string]bool{}, unsure: map[string]bool{}}
	for _, run := range v.Runs {
		if run.Unsettled != nil && bare > 0 && run.TableCreated == table.Identity {
			if committed, err := Committed(ctx, r.Session, run.Unsettled.ID); err == nil {
				run.Settle(committed)
			}
		}
		p.note(run)
	}
	if !table.Exists {
		return p, nil
	}
	loads, err := History(ctx, r.Session, table.Name)
	if err != nil {
		return nil, err
	}
	if bare > 0 {
		older, err := r.reachBack(ctx, p, v)
		if err != nil {
			return nil, err
		}
		loads = append(older, loads...)
	}
	p.history = latestLoads(loads)
	return p, nil
}

// reachBack finds out how far the memory of a table with rows of unknown origin reaches.
func (r Reader) reachBack(ctx context.Context, p *past, v *View) ([]Load, error) {
	res, err := r.Session.Query(ctx, "SELECT CURRENT_TIMESTAMP()")
	if err != nil {
		return nil, err
	}
	now := res.First().Time(0)
	p.since, p.metadataSince = now.Add(-recentHistory), now.Add(-metadataHistory)
	if v.Pipes, err = Pipes(ctx, r.Session, p.table.Name); err != nil || p.table.Created.After(p.since) {
		return nil, err
	}
	older, allowed, err := accountLoads(ctx, r.Session, p.table)
	if allowed {
		p.since = now.Add(-accountHistory)
	}
	return older, err
}

// note folds one run in; runs come oldest first.
func (p *past) note(run *journal.Run) {
	p.damaged = p.damaged || run.Damage != nil && run.At.After(p.table.Created)
	for _, f := range run.Left {
		p.left[f.Location] = noted{f, run}
	}
	if run.TableCreated != p.table.Identity || !p.table.Exists {
		return
	}
	if run.Mode == model.Overwrite && len(run.Loaded) > 0 && run.Undone.IsZero() {
		clear(p.loaded)
		p.explained = 0
	}
	for _, f := range run.Tried {
		p.tried[f.Location] = true
	}
	if run.Unsettled != nil {
		for _, f := range run.Unsettled.Files {
			p.unsure[f.Location], p.tried[f.Location] = true, true
		}
	}
	for _, f := range run.Loaded {
		delete(p.left, f.Location)
		delete(p.tried, f.Location)
		delete(p.unsure, f.Location)
		if p.undone[f.Location] = !run.Undone.IsZero(); run.Undone.IsZero() {
			p.loaded[f.Location] = noted{f, run}
			if !p.table.HasLineage() {
				p.explained += f.Rows
			}
		} else {
			delete(p.loaded, f.Location)
		}
	}
}

// judge gives a status to a file that has no rows under its name in the lineage columns.
func (p *past) judge(v *View, f *source.File) {
	location := v.Location(*f)
	v.Undone[f.Key], v.Tried[f.Key] = p.undone[location], p.tried[location]
	ours, byUs := p.loaded[location]
	same := byUs && ours.Version == Version(*f)
	load, inHistory := p.historyOf(v, f)
	current := inHistory && !p.undone[location] && (!byUs || same) && (v.Area == nil || describes(load, f))
	left := p.left[location]
	switch {
	case same && ours.Rows == 0 && ours.Rejected == 0:
		f.Status, f.Reason, v.Rowless[f.Key] = source.Ignored, "run "+ours.run.Run+" found no row in it to load", ours.run
	case p.bare > 0 && byUs && !p.table.HasLineage() && (p.explained <= p.bare || inHistory):
		p.byJournal(f, ours, same)
	case current && load.Status == "loaded" && load.Rows == 0:
		f.Status, f.Reason = source.Ignored, "it has no rows"
	case current && load.InTable() && (p.bare == 0 || byUs && p.table.HasLineage()):
		f.Status, f.Reason = source.Removed, fmt.Sprintf("loaded %s, and its rows were deleted since; --reload loads it", stamp(load.At))
	case inHistory && load.InTable() && p.bare > 0 && !byUs && !p.undone[location]:
		byHistory(f, load, current)
	case p.bare > 0 && !p.undone[location] && p.doubt(v, f, byUs) != "":
		f.Status, f.Reason = source.Unknown, p.doubt(v, f, byUs)
	case left.Version == Version(*f) && left.Failure == "":
		f.Status, f.Reason, v.Rowless[f.Key] = source.Ignored, "it has no rows", left.run
	case left.Version == Version(*f):
		f.Status, f.Reason = source.Failed, "run "+left.run.Run+": "+left.Failure
	case current && load.Status == "load failed":
		f.Status, f.Reason = source.Failed, "a load failed "+stamp(load.At)+": "+load.Error
	default:
		f.Reason = p.whyNew(v, f)
	}
}

// whyNew says why a file counts as not loaded.
func (p *past) whyNew(v *View, f *source.File) string {
	switch {
	case !p.table.Exists:
		return "the table does not exist yet"
	case v.Undone[f.Key]:
		return "the run that loaded it was undone"
	case v.Tried[f.Key]:
		return "a run began to load it, and did not commit"
	case f.RepeatOf != "":
		return "not loaded under this name"
	case p.bare > 0:
		return "no load of it is on record"
	}
	return "the table has no rows from it"
}

// describes reports whether a load was of the staged file as it is now. History
// has no checksum, and encryption on an internal stage pads a size by up to 16 bytes.
func describes(load Load, f *source.File) bool {
	return !load.At.Before(f.Modified) && (load.Size == f.Size || !strings.Contains(load.File, "://") && f.Size > load.Size && f.Size-load.Size <= 16 && f.Size%16 == 0)
}

func (p *past) historyOf(v *View, f *source.File) (Load, bool) {
	key := f.Key
	if v.Area == nil {
		key = upload.ID(v.Location(*f), f.Tag)
	} else if strings.Contains(v.Root, "://") {
		key = v.Location(*f)
	}
	load, ok := p.history[key]
	return load, ok
}

func (p *past) byJournal(f *source.File, ours noted, same bool) {
	f.Rows, f.Reason = ours.Rows, fmt.Sprintf("loaded %s by run %s", stamp(ours.run.At), ours.run.Run)
	switch {
	case !same:
		f.Status, f.Reason = source.Changed, "changed since it was "+f.Reason
	case ours.Rejected > 0:
		f.Status, f.Reason = source.Failed, f.Reason+", without "+words.Count(ours.Rejected, "row")
	default:
		f.Status = source.Loaded
	}
}

func byHistory(f *source.File, load Load, current bool) {
	f.Rows, f.Reason = load.Rows, "loaded "+stamp(load.At)
	if load.Pipe != "" {
		f.Reason += " by pipe " + load.Pipe
	}
	switch {
	case !current:
		f.Status, f.Reason = source.Changed, "changed since it was "+f.Reason
	case load.Status != "loaded":
		f.Status, f.Reason = source.Failed, f.Reason+", but only in part: "+load.Error
	default:
		f.Status = source.Loaded
	}
}

// doubt says why a file with no record might be in the table all the same, or gives "".
func (p *past) doubt(v *View, f *source.File, byUs bool) string {
	switch {
	case p.unsure[v.Location(*f)] && !p.table.HasLineage():
		return "a run was cut off while it committed this file, and the table has no lineage to tell"
	case byUs && !p.table.HasLineage():
		return "it was loaded, but rows have left the table since, and it has no lineage to tell whose"
	case p.damaged && !p.table.HasLineage():
		return "a journal of this table is damaged, and it has no lineage"
	case p.explained == p.bare, p.table.Created.After(p.since), f.Modified.After(p.since):
		return ""
	case len(v.Pipes) > 0:
		return "too old for the load history, and pipe " + words.List(v.Pipes) + " may have loaded it"
	case v.Area != nil && (f.Modified.After(p.metadataSince) || p.table.Created.After(p.metadataSince)):
		return "" // Snowflake's load metadata will skip it if it was loaded.
	}
	return "too old for Snowflake's load metadata (64 days), and the table has rows without lineage"
}
