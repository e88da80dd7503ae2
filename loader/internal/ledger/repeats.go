package ledger

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/source"
)

// findRepeats names the original of each file whose bytes are another's, and adds that to its reason.
// absent are the files that lineage did not settle; those whose bytes it knows have a location as their RepeatOf.
func (v *View) findRepeats(absent []*source.File) {
	if len(absent) > 0 {
		listed := map[string]*source.File{}
		for i := range v.Files {
			if f := &v.Files[i]; f.Status != source.Ignored {
				listed[v.Location(*f)] = f
			}
		}
		v.findOutdated(absent, listed)
		for _, f := range absent {
			if original := listed[f.RepeatOf]; original != nil {
				f.RepeatOf, v.Outdated[f.Key] = original.Path, original.Tag != f.Tag
			}
		}
	}
	originals := make(map[string]*source.File, len(v.Files))
	for i := range v.Files {
		if f := &v.Files[i]; f.Tag != "" && f.Status != source.Ignored && (originals[f.Tag] == nil || originalFirst(f, originals[f.Tag]) < 0) {
			originals[f.Tag] = f
		}
	}
	for i := range v.Files {
		f := &v.Files[i]
		if original := originals[f.Tag]; f.Status == source.Ignored {
			f.RepeatOf = ""
		} else if f.RepeatOf == "" && original != nil && original != f {
			f.RepeatOf = original.Path
		}
		if f.RepeatOf != "" {
			f.Reason += "; it has the same bytes as " + v.Original(*f)
		}
	}
}

// Original spells what a repeat is a copy of.
func (v *View) Original(f source.File) string {
	if v.Outdated[f.Key] {
		return "an earlier version of " + f.RepeatOf
	}
	return f.RepeatOf
}

// findOutdated finds the copies of a version that was loaded and has been replaced since, which only the journals remember.
// A file of another day is no such copy: the old version may have had that day's rows by mistake.
func (v *View) findOutdated(absent []*source.File, listed map[string]*source.File) {
	byTag := map[string][]*source.File{}
	for _, f := range absent {
		if f.Tag != "" && f.Rows == 0 && f.RepeatOf == "" {
			byTag[f.Tag] = append(byTag[f.Tag], f)
		}
	}
	for _, run := range v.Runs {
		for _, old := range run.Loaded {
			for _, f := range byTag[old.Version] {
				now, location := listed[old.Location], v.Location(*f)
				replaced := now != nil && now.Tag != f.Tag || now == nil && v.Sheet == "" && len(v.lineage.byLocation[old.Location]) > 0
				if replaced && source.DayAt(old.Location, "").Equal(source.DayAt(location, "")) && !source.OtherPartition(old.Location, location) {
					f.RepeatOf, v.Outdated[f.Key] = old.Location, true
				}
			}
		}
	}
}

// originalFirst orders files with the same bytes: one with rows in the table, and then the most plainly named.
func originalFirst(a, b *source.File) int {
	rank := func(f *source.File) int {
		return slices.Index([]bool{f.Status == source.Loaded, f.Rows > 0, true}, true)
	}
	return cmp.Or(
		cmp.Compare(rank(a), rank(b)), cmp.Compare(strings.Count(a.Path, "/"), strings.Count(b.Path, "/")),
		cmp.Compare(len(a.Path), len(b.Path)), a.Modified.Compare(b.Modified),
	)
}
