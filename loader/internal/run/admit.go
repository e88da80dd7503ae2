package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/infer"
	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/problem"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// Unanswered returns an error for the first column whose values can be read in two ways.
func Unanswered(j *job.Job) error {
	for i, c := range j.Columns {
		if c.Question == "" {
			continue
		}
		next := "pass --date-order dmy (day first) or --date-order mdy (month first)"
		if c.Asks == infer.AsksDecimal {
			next = `name the decimal mark with --decimal . or --decimal ,`
		}
		column := j.Model.Columns[i]
		place := "column " + column.Name
		if from := column.Sources(); len(from) > 0 && !strings.EqualFold(from[0], column.Name) {
			place += " (" + from[0] + ")"
		}
		return &session.Error{What: place + " is ambiguous: " + c.Question, Next: next}
	}
	return nil
}

// Admit returns the error with which a plan of the job would be refused, if any.
func Admit(j *job.Job) error { return trial(j).admit() }

// NewColumns returns a problem for each file whose new column would stop the load, whatever else stops it first.
func NewColumns(j *job.Job) []problem.Problem {
	if p := trial(j); len(p.Items) > 0 {
		if added, ok := errors.AsType[*job.NewColumns](p.admitColumns()); ok {
			return added.Problems
		}
	}
	return nil
}

// trial is a plan with just enough in it to be admitted or refused.
func trial(j *job.Job) *Plan {
	return &Plan{Job: j, mode: cmp.Or(j.Model.Mode, model.Incremental), Items: j.Readable(), lineage: FillsLineage(j)}
}

// admit refuses a load whose outcome would be wrong whatever the rows hold.
func (p *Plan) admit() error {
	j := p.Job
	if p.mode == model.Overwrite {
		if strays := j.Strays(); len(strays) > 0 {
			return &session.Error{
				What: fmt.Sprintf("an overwrite takes every file or none, and %s would be left out: %s", strays[0].Path, strays[0].Stray),
				Next: "choose the files with --pattern",
			}
		}
		if len(p.Items) == 0 && len(j.Broken()) == 0 {
			return &session.Error{What: "no file in " + j.Model.Source + " has rows, so an overwrite would leave the table empty", Next: "check the source; to empty a table, TRUNCATE it"}
		}
	}
	if len(p.Items) == 0 {
		if strays := j.Strays(); len(strays) > 0 && j.Loaded == 0 && len(j.Broken()) == 0 {
			return &session.Error{What: fmt.Sprintf("%s cannot be loaded: %s", strays[0].Path, strays[0].Stray), Next: "check the source, and the model's format"}
		}
		return nil
	}
	if err := Unanswered(j); err != nil {
		return err
	}
	return p.admitColumns()
}

func (p *Plan) admitColumns() error {
	j, table := p.Job, p.Job.Table
	var added, filled []string
	for i, c := range j.Model.Columns {
		info := j.Columns[i]
		switch {
		case names.IsLineage(c.Stored()) && p.lineage:
			return &session.Error{What: "column " + c.Name + " is one of the lineage columns, which stagelift fills itself", Next: "give it another name, or pass --no-lineage"}
		case info.Files == 0 && !table.Exists:
			return &session.Error{
				What: fmt.Sprintf("column %s reads %s, which no file has", c.Name, strings.Join(append(c.Sources(), c.FromPath), " ")),
				Next: "check the spelling against `stagelift preview --raw`, or take the column out of the model",
			}
		case info.New:
			added = append(added, c.Stored())
		case info.Files > 0:
			filled = append(filled, c.Stored())
		}
	}
	rebuilds := p.swaps() && !j.Strict
	switch {
	case len(filled) == 0 && !rebuilds && table.Exists:
		return &session.Error{
			What: fmt.Sprintf("no column of the files (%s) is a column of %s", words.List(append(added, j.Unmapped...)), table.Name),
			Next: "check the table's name; columns match by name, so for other names or a file with no header write a model (`stagelift model`)",
		}
	case len(j.Unmapped) > 0 && j.Model.NewColumns == "stop" && table.Exists:
		return j.RefuseNew(j.Unmapped, "the model")
	case len(added) > 0 && j.Model.NewColumns == "ignore":
		p.warn("not loaded, since %s has no such column: %s", table.Name.Object, words.List(added))
	case len(added) > 0 && j.Model.NewColumns != "add" && !rebuilds:
		return j.RefuseNew(added, table.Name.String())
	}
	if len(j.Unmapped) > 0 {
		p.warn("not loaded, since the model has no column for it: %s", words.List(j.Unmapped))
	}
	if p.swaps() && !p.fitsTable() {
		return nil
	}
	var unfilled []string
	for _, c := range table.Data() {
		i := slices.IndexFunc(j.Model.Columns, func(m model.Column) bool { return m.Stored() == c.Name })
		switch {
		case c.Required() && (i < 0 || j.Columns[i].Files == 0):
			return &session.Error{What: fmt.Sprintf("%s.%s needs a value, but no file column maps to it", table.Name, c.Name), Next: "map a column to it in a model, or give it a default in the table"}
		case i < 0 && c.Default == "":
			unfilled = append(unfilled, c.Name)
		}
	}
	if len(unfilled) > 0 {
		p.warn("NULL in the new rows, since no file column maps to it: %s", words.List(unfilled))
	}
	return nil
}
