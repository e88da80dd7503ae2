package job

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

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

// marks returns the test of whether a path is one of only, or in a folder that is. With no marks, every path is.
func marks(only []string) func(path string) bool {
	marked := map[string]bool{}
	for _, path := range only {
		marked[path] = true
	}
	return func(path string) bool {
		for len(only) > 0 && !marked[path] {
			if path = path[:strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')+1]; path == "" {
				return false
			}
		}
		return true
	}
}

// narrow returns the files that were marked, and fails if the source has none to offer.
func narrow(li *source.Listing, m model.Model, only []string) (*source.Listing, error) {
	if len(only) > 0 {
		marked := marks(only)
		li = li.Clone()
		li.Files = slices.DeleteFunc(li.Files, func(f source.File) bool { return !marked(f.Path) })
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
		twin := v.Original(f)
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
			}
		}
	}
	c.explain(aside)
	if len(repeats) > 0 && m.SkipRepeats {
		c.Notes = append(c.Notes, "left out as repeats of other files: "+words.List(repeats))
	} else if len(repeats) > 0 {
		c.Notes = append(c.Notes, "the same bytes load again under another name (--skip-repeats leaves them out): "+words.List(repeats))
	}
	if len(undated) > 0 {
		c.Notes = append(c.Notes, "not in the range, since there is no date in their path: "+words.List(undated))
	}
	if len(c.Chosen) == 0 && (m.From != "" || m.To != "") {
		c.Notes = append(c.Notes, "only the days "+source.RangeText(m)+" were looked at, so files of other days may be waiting (--from and --to, or the model's from: and to:, set the range)")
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
