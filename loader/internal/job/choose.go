package job

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// Choice is what a load does with each listed file.
type Choice struct {
	Chosen []source.File
	// Loaded counts the files that are in the table and stay as they are, and Aside the others that are left alone.
	Loaded, Aside int
	// Lacking is set if the table will lack rows of a file that is left alone.
	Lacking bool
	Notes   []string
}

// narrow keeps the files that were marked, and fails if the source has none to offer.
func narrow(li *source.Listing, m model.Model, only []string) (*source.Listing, error) {
	if len(only) > 0 {
		marked := map[string]bool{}
		for _, path := range only {
			marked[path] = true
		}
		li.Files = slices.DeleteFunc(li.Files, func(f source.File) bool {
			for path := f.Path; path != "" && !marked[path]; {
				if path = path[:strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')+1]; path == "" {
					return true
				}
			}
			return false
		})
	}
	if slices.ContainsFunc(li.Files, func(f source.File) bool { return f.Status != source.Ignored || f.Reason == source.EmptyFile }) {
		return li, nil
	}
	e := &session.Error{What: "there are no files in " + m.Source, Next: "check the path, which is case-sensitive; `stagelift ls` on the folder above shows what is there"}
	switch {
	case m.From != "" || m.To != "":
		e.What = fmt.Sprintf("no file in %s has a date %s in its path", m.Source, source.RangeText(m))
		e.Next = "check the range; dates are read from paths such as 2024/03/02, dt=2024-03-02 or _20240302"
	case m.Pattern != "" && len(li.Files) > 0:
		e.What, e.Next = fmt.Sprintf("no file in %s matches the pattern %q", m.Source, m.Pattern), "check the pattern; `stagelift ls` shows the files"
	case len(li.Files) > 0:
		e.What = fmt.Sprintf("there are no data files in %s, only markers and hidden files", m.Source)
	}
	return nil, e
}

// choose applies the mode to the statuses.
func choose(v *ledger.View, table *ledger.Table, m model.Model, only []string) (Choice, error) {
	if m.Reload && table.Exists && !table.HasLineage() {
		return Choice{}, &session.Error{
			What: table.Name.String() + " has no lineage columns, so --reload cannot tell which rows came from a file",
			Next: "delete those rows yourself and use --mode append, or rebuild the table with --mode overwrite",
		}
	}
	// --reload also takes unchanged files if the user singled them out.
	singled := len(only) > 0 || m.From != "" || m.To != "" || v.Single
	var c Choice
	aside := map[source.Status][]source.File{}
	var repeats, undated []string
	firstWith := map[string]string{}
	anew := readsAnew(m, singled)
	for _, f := range v.Files {
		if run := v.Rowless[f.Key]; run != nil && anew(run) {
			f.Status, f.Reason = source.New, ""
		}
		take := f.Status == source.New || f.Status == source.Failed && f.Rows == 0 || f.Status == source.Unknown && m.Unknown == "load"
		switch {
		case f.Status == source.Ignored:
			if f.Reason == source.Undated {
				undated = append(undated, f.Path)
			} else if f.Reason == source.EmptyFile && len(v.Files) == 1 {
				c.Notes = append(c.Notes, f.Path+": the file is empty")
			}
			continue
		case m.Mode == model.Append || m.Mode == model.Overwrite:
			take = true
		case m.Reload && f.Rows > 0 && v.Bare[f.Key]:
		case m.Reload && f.Status != source.Unknown:
			take = f.Status != source.Loaded || singled
		}
		twin := firstWith[f.Tag]
		if other := v.RepeatOf[f.Key]; other != "" {
			twin = other
		}
		switch {
		case !take && f.Status == source.Loaded:
			c.Loaded++
		case !take:
			aside[f.Status] = append(aside[f.Status], f)
		case twin != "" && f.Rows == 0 && m.SkipRepeats:
			repeats, c.Aside = append(repeats, f.Path+" (the same as "+twin+")"), c.Aside+1
		default:
			if c.Chosen = append(c.Chosen, f); twin != "" && f.Rows == 0 {
				repeats = append(repeats, f.Path+" (the same as "+twin+")")
			} else if f.Tag != "" {
				firstWith[f.Tag] = f.Path
			}
		}
	}
	c.explain(aside)
	c.nameGaps(v.Files, m, len(only) > 0)
	if len(repeats) > 0 && m.SkipRepeats {
		c.Notes = append(c.Notes, "left out as repeats of other files: "+words.List(repeats))
	} else if len(repeats) > 0 {
		c.Notes = append(c.Notes, "the same bytes load again under another name (--skip-repeats leaves them out): "+words.List(repeats))
	}
	if len(undated) > 0 {
		c.Notes = append(c.Notes, "not in the range, since there is no date in their path: "+words.List(undated))
	}
	if len(v.Pipes) > 0 {
		c.Notes = append(c.Notes, "pipe "+words.List(v.Pipes)+" also loads this table; its loads are known only as far back as the load history reaches")
	}
	return c, nil
}

// readsAnew returns the test of whether m may find rows in a file in which an earlier run found none.
// The cause may have been that run's format or filter: a lone line can be taken for a header.
func readsAnew(m model.Model, singled bool) func(*journal.Run) bool {
	differs := map[*journal.Run]bool{}
	return func(run *journal.Run) bool {
		if m.Mode == model.Append || m.Mode == model.Overwrite || m.Reload && singled {
			return true
		}
		if _, known := differs[run]; !known {
			was, err := model.Parse("", []byte(run.Model))
			was.Format.Type = m.Format.Type // A journal has the type that was detected, whatever was asked for.
			differs[run] = err != nil || was.Where != m.Where || !reflect.DeepEqual(was.Format, m.Format)
		}
		return differs[run]
	}
}

// nameGaps notes the days with no file: those of the range, or without one, those between files that are evidently daily.
func (c *Choice) nameGaps(files []source.File, m model.Model, marked bool) {
	const fewestDaily, mostRuns = 5, 12
	from, _ := time.Parse(time.DateOnly, m.From) // An open end is the zero time.
	to, _ := time.Parse(time.DateOnly, m.To)
	days := source.Calendar(files, from, to)
	var runs []string
	missing := 0
	for i, d := range days {
		if d.Status != source.Missing {
			continue
		}
		date := d.Date.Format(time.DateOnly)
		if missing++; i > 0 && days[i-1].Status == source.Missing {
			runs[len(runs)-1] = runs[len(runs)-1][:len(date)] + " to " + date
		} else {
			runs = append(runs, date)
		}
	}
	present := len(days) - missing
	if daily := !marked && present >= fewestDaily && present > missing; missing == 0 || m.From == "" && m.To == "" && !daily {
		return
	}
	if len(runs) > mostRuns {
		runs = append(runs[:mostRuns], "and "+words.Count(len(runs)-mostRuns, "more gap"))
	}
	c.Notes = append(c.Notes, "no data file for "+words.Count(missing, "day")+": "+strings.Join(runs, ", "))
}

func (c *Choice) explain(aside map[source.Status][]source.File) {
	for _, kind := range []struct {
		status source.Status
		text   string
	}{
		{source.Changed, "changed after being loaded, and left alone (--reload replaces the rows)"},
		{source.Failed, "in the table only in part (mend, then --reload replaces the rows)"},
		{source.Removed, "loaded before, with the rows deleted since, and left alone (--reload loads again)"},
		{source.Unknown, "left alone as unknown, since %s (--unknown load loads anyway)"},
	} {
		files := aside[kind.status]
		if len(files) == 0 {
			continue
		}
		paths := make([]string, len(files))
		for i, f := range files {
			paths[i] = f.Path
		}
		c.Aside, c.Lacking = c.Aside+len(files), c.Lacking || kind.status != source.Removed
		c.Notes = append(c.Notes, fmt.Sprintf("%s %s: %s", words.Count(len(files), "file"), strings.Replace(kind.text, "%s", files[0].Reason, 1), words.List(paths)))
	}
}
