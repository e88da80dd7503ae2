package job

import (
	"slices"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/words"
)

// fileWarnings tells of the files that are set aside, and of guesses that the user should see.
func (f *Files) fileWarnings() []string {
	warnings := slices.Clone(f.Notes)
	var order []string
	paths := map[string][]string{}
	note := func(text string, it *inspect.Item) {
		if paths[text] == nil {
			order = append(order, text)
		}
		paths[text] = append(paths[text], it.Path)
	}
	choice := ""
	if strays := f.Strays(); len(strays) > 0 {
		choice = f.Without(strays)
	}
	for _, it := range f.Set.Items {
		switch {
		case it.Stray != "":
			note("left out, since "+it.Stray+" ("+choice+" takes only the others)", it)
		case it.Empty() && it.Rows > 0:
			note("no rows to load, so those that it brought before stay in the table (delete them by "+names.SourceFile+")", it)
		case it.Empty():
			note("no rows to load", it)
		case it.Fault == nil && it.Shape.Doubt != "":
			note(it.Shape.Doubt, it)
		}
		if it.Readable() && it.Totals == 1 {
			note("one row looks like a totals row, and is loaded as data (a model's where: leaves rows out)", it)
		}
		if it.Readable() && it.Blank > 0 {
			note("empty rows and repeated header lines are not loaded", it)
		}
	}
	for _, text := range order {
		warnings = append(warnings, words.List(paths[text])+": "+text)
	}
	return warnings
}

// Cautions is Warnings, with what a plan would raise: broken files.
func (j *Job) Cautions() []string {
	cautions := slices.Clone(j.Warnings)
	if err := j.Unreadable(); err != nil {
		cautions = append(cautions, err.Error())
	}
	if ragged := inspect.Filter(j.Broken(), (*inspect.Item).Readable); len(ragged) > 0 {
		cautions = append(cautions, words.List(inspect.Paths(ragged))+": some rows have the wrong number of fields")
	}
	return cautions
}
