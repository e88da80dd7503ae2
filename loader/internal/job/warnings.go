package job

import (
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/problem"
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
	for _, it := range f.Set.Items {
		switch {
		case it.Stray != "":
			note("left out, since "+it.Stray+" (--pattern chooses files)", it)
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

// FaultProblem describes a file that cannot be read to its end.
func FaultProblem(it *inspect.Item) problem.Problem {
	p := problem.Problem{File: it.Path, Message: it.Fault.What, Cause: "unreadable file", Next: it.Fault.Next}
	for hint, cause := range map[string]string{"--encoding": "another encoding", "--quote": "a stray quote", "again": "damaged file"} {
		if strings.Contains(p.Next, hint) {
			p.Cause = cause
		}
	}
	if line := it.Fault.Line; line > 0 {
		p.Line = &line
	}
	return p
}

// Unreadable returns an error about the files that cannot be read to their end, or nil.
func (f *Files) Unreadable() error {
	var report problem.Report
	for _, it := range f.Set.Items {
		if it.Fault != nil {
			report.Problems = append(report.Problems, FaultProblem(it))
		}
	}
	return report.Err()
}
