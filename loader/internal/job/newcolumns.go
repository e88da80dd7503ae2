package job

import (
	"fmt"
	"slices"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/problem"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/session"
)

// NewColumn is the cause of a file with a column that the table or the model lacks.
const NewColumn = "a new column"

// NewColumns is the cause of a load's refusal over such columns. It has a problem for each file with one.
type NewColumns struct{ Problems []problem.Problem }

func (*NewColumns) Error() string { return NewColumn }

// RefuseNew returns the error for columns that lacker, the table or the model, does not have.
func (j *Job) RefuseNew(columns []string, lacker string) error {
	missing := make([]map[string]bool, len(j.Columns))
	for i, c := range j.Columns {
		missing[i] = map[string]bool{}
		for _, path := range c.Missing {
			missing[i][path] = true
		}
	}
	places := map[string]int{}
	for i, c := range j.Model.Columns {
		places[c.Stored()] = i
	}
	own := map[*inspect.Item][]string{}
	having := inspect.Filter(j.Readable(), func(it *inspect.Item) bool {
		own[it] = slices.DeleteFunc(slices.Clone(columns), func(name string) bool {
			if i, ok := places[name]; ok && j.Columns[i].New {
				return missing[i][it.Path]
			}
			return !slices.Contains(it.Shape.Names, name)
		})
		return len(own[it]) > 0
	})
	var unfilled []string
	for _, c := range j.Table.Data() {
		if i, ok := places[c.Name]; !ok || len(having) > 0 && !slices.ContainsFunc(having, func(it *inspect.Item) bool { return !missing[i][it.Path] }) {
			unfilled = append(unfilled, c.Name)
		}
	}
	cause := &NewColumns{}
	e := &session.Error{
		What: fmt.Sprintf("the files have a column that %s lacks: %s", lacker, words.List(columns)),
		Next: "pass --new-columns add to add it to the table, or --new-columns ignore to load without it", Err: cause,
	}
	if len(having) > 0 {
		e.What += " (in " + fewOf(inspect.Paths(having)) + ")"
	}
	if len(unfilled) > 0 {
		e.Next = fmt.Sprintf("it may be %s under another name, which would get no value: if so, rename it in the console's Map, or load with a saved model that has it under that column's `from`; else %s",
			oneOf(unfilled), e.Next)
	}
	if len(having) > 0 && len(having) < len(j.Readable()) {
		e.Next += "; skipping bad files does not get past this, but " + j.Without(having) + " can take only the other files"
	}
	for _, it := range having {
		cause.Problems = append(cause.Problems, problem.Problem{
			File: it.Path, Cause: NewColumn, Message: fmt.Sprintf("it has a column that %s lacks: %s", lacker, words.List(own[it])), Next: e.Next,
		})
	}
	return e
}

func oneOf(columns []string) string {
	if len(columns) == 1 {
		return "the table's " + columns[0]
	}
	return "one of the table's " + words.List(columns)
}
