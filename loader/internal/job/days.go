package job

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// nameGaps notes the days with no file: those of the range, or without one, those between files that are evidently daily.
// all is the listing before any marks narrowed it.
func (f *Files) nameGaps(all *source.Listing, m model.Model) {
	const fewestDaily, mostStretches = 5, 12
	files := f.View.Files
	if len(f.Only) > 0 && !slices.ContainsFunc(f.Only, func(path string) bool { return strings.HasSuffix(path, "/") }) {
		files = all.Files // A day whose file was not picked is no gap.
	}
	days := source.Between(files, m.From, m.To)
	missing, stretches := source.Gaps(days)
	present := len(days) - len(missing)
	if daily := len(f.Only) == 0 && present >= fewestDaily && present > len(missing); len(missing) == 0 || m.From == "" && m.To == "" && !daily {
		return
	}
	if len(stretches) > mostStretches {
		stretches = append(stretches[:mostStretches], "and "+words.Count(len(stretches)-mostStretches, "more gap"))
	}
	f.Notes = append(f.Notes, "no data file for "+words.Count(len(missing), "day")+": "+strings.Join(stretches, ", "))
}

// dayFile is a file that will have rows in the table once the load has run.
type dayFile struct {
	// name is its path below the source, and location what lineage knows its rows by, if anything.
	name, location string
	// rows is how many the table has now.
	rows int64
	// chosen is set if the load takes it, and repeat if a warning names it as one already.
	chosen, repeat bool
}

// nameSharedDays warns of a file that joins another on its day, where a day has one file as a rule.
// It is most often a correction under a new name, and would count the day twice.
func (f *Files) nameSharedDays(ctx context.Context, table *ledger.Table) error {
	const mostNamed = 5
	if !slices.ContainsFunc(f.Chosen, func(file source.File) bool { return !file.Day.IsZero() }) {
		return nil
	}
	byDay, err := f.filesByDay(ctx, table)
	if err != nil {
		return err
	}
	if crowded(byDay) {
		return nil
	}
	days := slices.SortedFunc(maps.Keys(byDay), time.Time.Compare)
	var shared []string
	for i, day := range days {
		files := slices.DeleteFunc(slices.Clone(byDay[day]), func(d dayFile) bool { return d.repeat })
		if len(files) < 2 || !slices.ContainsFunc(files, func(d dayFile) bool { return d.chosen }) || !singleAround(byDay, days, i) {
			continue
		}
		if shared = append(shared, day.Format(time.DateOnly)); len(shared) <= mostNamed {
			f.Notes = append(f.Notes, sharedDay(day, files, table.Name))
		}
	}
	if len(shared) > mostNamed {
		f.Notes = append(f.Notes, "more days will have rows from several files: "+words.List(shared[mostNamed:]))
	}
	return nil
}

// filesByDay gathers the chosen files and those that the table has rows from, listed or not.
func (f *Files) filesByDay(ctx context.Context, table *ledger.Table) (map[time.Time][]dayFile, error) {
	v := f.View
	chosen, listed := map[string]bool{}, map[string]bool{}
	for _, file := range f.Chosen {
		chosen[file.Key] = true
	}
	byDay := map[time.Time][]dayFile{}
	for _, file := range v.Files {
		if file.Day.IsZero() || !chosen[file.Key] && file.Rows == 0 {
			continue
		}
		d := dayFile{name: file.Path, rows: file.Rows, chosen: chosen[file.Key], repeat: file.RepeatOf != "" && file.Rows == 0}
		if !v.Bare[file.Key] {
			d.location = cmp.Or(v.MovedFrom[file.Key], v.Location(file))
		}
		byDay[file.Day], listed[d.location] = append(byDay[file.Day], d), true
	}
	if len(byDay) > 2 && crowded(byDay) || v.Sheet != "" { // A workbook's other sheets would pass for other files.
		return byDay, nil
	}
	folder := v.Folder()
	above := v.Root + source.AboveDates(strings.TrimPrefix(folder, v.Root))
	held, err := f.Ledger().Holdings(ctx, table, v, above)
	for location, rows := range held {
		if listed[location] {
			continue
		}
		name, below := strings.CutPrefix(location, folder)
		path := name
		if !below {
			path = ""
		}
		if day := source.DayAt(location, path); !day.IsZero() {
			byDay[day] = append(byDay[day], dayFile{name: name, location: location, rows: rows})
		}
	}
	return byDay, err
}

// crowded reports whether at least half of the days have several files.
func crowded(byDay map[time.Time][]dayFile) bool {
	several := 0
	for _, files := range byDay {
		if len(files) > 1 {
			several++
		}
	}
	return 2*several >= len(byDay)
}

// singleAround reports whether most of the days near days[i] have one file. It goes by what the table holds
// where it can, so that a run of corrections is not taken for the rule, and a source that has grown soon is.
func singleAround(byDay map[time.Time][]dayFile, days []time.Time, i int) bool {
	const reach = 4
	near := slices.Concat(days[max(i-reach, 0):i], days[i+1:min(i+1+reach, len(days))])
	single := 0
	for _, day := range near {
		held := 0
		for _, d := range byDay[day] {
			if d.rows > 0 {
				held++
			}
		}
		if cmp.Or(held, len(byDay[day])) == 1 {
			single++
		}
	}
	return 2*single > len(near)
}

// sharedDay names a day's files, and says how to be rid of the one in the table, or of the most plainly named if several are.
func sharedDay(day time.Time, files []dayFile, table session.Name) string {
	slices.SortFunc(files, func(a, b dayFile) int {
		return cmp.Or(cmp.Compare(min(b.rows, 1), min(a.rows, 1)), cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name))
	})
	listed := make([]string, len(files))
	for i, d := range files {
		if listed[i] = d.name; d.rows > 0 {
			listed[i] += " (" + words.Count(d.rows, "row") + " in the table)"
		}
	}
	text := fmt.Sprintf("%s will have rows from %d files, where other days have one: %s. ", day.Format(time.DateOnly), len(files), words.List(listed))
	old := files[0]
	if old.rows == 0 || old.location == "" {
		return text + "If one is superseded, keep it out of the source and delete any rows that it brought"
	}
	return text + fmt.Sprintf("If %s is superseded, keep it out of the source and run: DELETE FROM %s WHERE %s = %s", old.name, table, names.SourceFile, session.Literal(old.location))
}
