package job

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/session/sqlparse"
)

// EveryFile returns m so that it takes each of its files, whatever the table holds.
func EveryFile(m model.Model) model.Model {
	if m.Reload, m.SkipRepeats = false, false; m.Mode != model.Overwrite {
		m.Mode = model.Append
	}
	return m
}

// Whole returns the job with the files that it leaves alone taken in too.
func (j *Job) Whole(ctx context.Context, p *progress.Progress) (*Job, error) {
	if j.Loaded+j.Aside == 0 && !j.Spent.Load() {
		return j.Renewed(ctx)
	}
	return j.Edit(ctx, EveryFile(j.Model.Clone()), p)
}

// Renewed returns the job ready to be read: with its time zone set, and opened again if its temporary objects went with a sign-in.
func (j *Job) Renewed(ctx context.Context) (*Job, error) {
	if j.signIn != j.Session.Place().Session {
		return j.Edit(ctx, j.Model.Clone(), nil)
	}
	return j, j.SetZone(ctx, Zone(j.Model), false)
}

// Differences says where the rows of Relation are not all that the files hold. It reads the files once.
func (j *Job) Differences(ctx context.Context) ([]string, error) {
	var notes []string
	misfits, err := j.misfits(ctx)
	if err != nil && !session.IsBadData(err) {
		return nil, err
	} else if err != nil {
		notes = append(notes, "values that do not fit their column read as NULL; they could not be counted: "+err.Error())
	}
	if len(misfits) > 0 {
		notes = append(notes, "values that do not fit their column read as NULL: "+words.List(misfits))
	}
	var unreadable []string
	for _, it := range j.Set.Items {
		if it.Fault != nil {
			unreadable = append(unreadable, it.Path+" ("+it.Fault.What+")")
		}
	}
	if len(unreadable) > 0 {
		notes = append(notes, "left out as unreadable: "+words.List(unreadable))
	}
	if ragged := inspect.Filter(j.Broken(), (*inspect.Item).Readable); len(ragged) > 0 {
		notes = append(notes, "some rows have the wrong number of fields, and missing ones read as NULL: "+words.List(inspect.Paths(ragged)))
	}
	for i, c := range j.Columns {
		if c.Question != "" {
			notes = append(notes, fmt.Sprintf("column %s is text until Map has an answer: %s", j.Model.Columns[i].Name, c.Question))
		}
	}
	if j.Model.Where != "" {
		notes = append(notes, "only the rows that pass the model's filter: "+j.Session.Mask(j.Model.Where))
	}
	for _, warning := range j.Warnings {
		notes = append(notes, asReading.Replace(warning))
	}
	return notes, nil
}

// asReading rewords the warnings of a load for a query, which loads nothing.
var asReading = strings.NewReplacer(
	"the same bytes load again under another name (--skip-repeats leaves them out)", "the same bytes are read again under another name, so their rows count twice",
	"those of the load", "those of the others", "the load is of", "the query is of",
	"no file of this load", "no file", "no rows to load", "no rows", "the load's time zone", "the time zone",
	"are not loaded", "are left out", "is loaded", "is read", "loaded as", "read as",
)

// misfits counts the values that do not fit, as "3 in AMOUNT".
func (j *Job) misfits(ctx context.Context) (found []string, err error) {
	counts := make([]int64, len(j.Mapping.Columns))
	for _, g := range j.Set.Groups {
		for _, parts := range inspect.Batches(inspect.Parts(g.Items), 1000) {
			sel := j.Select(g, parts)
			var list []string
			var columns []int
			for i, v := range sel.Padded() {
				if v.Bad != "" {
					list, columns = append(list, "COUNT_IF("+v.Bad+")"), append(columns, i)
				}
			}
			if len(list) == 0 {
				continue
			}
			conditions := []string{sel.Filter(false)}
			if slices.ContainsFunc(parts, func(p *inspect.Part) bool { return p.Item.Blank > 0 }) {
				conditions = append(conditions, "NOT "+g.Blank())
			}
			query, err := j.Set.Rows(ctx, parts, g.Shape.Options(), strings.Join(list, ", "), conditions...)
			if err != nil {
				return nil, err
			}
			res, err := j.Session.Query(ctx, query)
			if err != nil {
				return nil, err
			}
			for n, i := range columns {
				counts[i] += res.First().Int(n)
			}
		}
	}
	for i, n := range counts {
		if n > 0 {
			found = append(found, fmt.Sprintf("%d in %s", n, j.Mapping.Columns[i].Name))
		}
	}
	return found, nil
}

// Question is a user's text that has been found to be one query that only reads.
type Question struct {
	// text ends with its last token.
	text   string
	tokens []sqlparse.Token
	// limited is set if the query has a row limit of its own.
	limited bool
}

// Misplaced is a fault at a byte of a question's text.
type Misplaced struct {
	Offset int
	Err    *session.Error
}

func (m *Misplaced) Error() string { return m.Err.What }
func (m *Misplaced) Unwrap() error { return m.Err }

func faultAt(offset int, what, next string) error {
	return &Misplaced{offset, &session.Error{What: what, Next: next, Usage: true}}
}

const onlyQueries = "write one query that starts with SELECT or WITH; `stagelift sql` runs other statements"

// ReadQuestion checks text. It works from tokens, so it takes any query that Snowflake does.
func ReadQuestion(text string) (Question, error) {
	tokens, err := sqlparse.Lex(text)
	if err != nil {
		return Question{}, faultAt(len(text), "a quote or a comment is not closed", "close it")
	}
	for len(tokens) > 0 && tokens[len(tokens)-1].Text == ";" {
		tokens = tokens[:len(tokens)-1]
	}
	if len(tokens) == 0 {
		return Question{}, &session.Error{What: "there is no query", Next: "write one, such as select count(*) from files", Usage: true}
	}
	q := Question{text: text[:tokens[len(tokens)-1].End], tokens: tokens}
	var open []int
	for i, t := range tokens {
		name := ""
		if t.Kind == sqlparse.Word || t.Kind == sqlparse.QuotedIdent {
			name = t.Value
		}
		switch {
		case t.Text == ";" || t.Text == "->>":
			return q, faultAt(t.Pos, "only one statement runs at a time", onlyQueries)
		case strings.HasPrefix(name, "SYSTEM$") && name != "SYSTEM$TYPEOF", name == "NEXTVAL" && q.is(i-1, "."), name == "GETNEXTVAL":
			return q, faultAt(t.Pos, t.Text+" could change something, and queries here only read", onlyQueries)
		case t.Text == "(":
			open = append(open, t.Pos)
		case t.Text == ")" && len(open) == 0:
			return q, faultAt(t.Pos, "this parenthesis closes nothing", "remove it")
		case t.Text == ")":
			open = open[:len(open)-1]
		case len(open) == 0 && q.is(i, "LIMIT", "FETCH", "TOP", "OFFSET") && !q.is(i-1, ".", ":"):
			q.limited = true
		}
	}
	if len(open) > 0 {
		return q, faultAt(open[len(open)-1], "this parenthesis is not closed", "close it")
	}
	return q, q.checkQuery(0)
}

// Names reports whether the query holds a name, as the server stores it.
func (q Question) Names(name string) bool {
	return slices.ContainsFunc(q.tokens, func(t sqlparse.Token) bool {
		return (t.Kind == sqlparse.Word || t.Kind == sqlparse.QuotedIdent) && t.Value == name
	})
}

// is reports whether token i is one of words. Quoted text keeps its quotes, and so is none.
func (q Question) is(i int, words ...string) bool {
	return i >= 0 && i < len(q.tokens) && slices.Contains(words, strings.ToUpper(q.tokens[i].Text))
}

func (q Question) offset(i int) int {
	if i >= len(q.tokens) {
		return len(q.text)
	}
	return q.tokens[i].Pos
}

// past returns the position after the parenthesis that opens at i, or i if none does.
func (q Question) past(i int) int {
	for depth := 0; depth > 0 || q.is(i, "("); {
		if q.is(i, "(") {
			depth++
		} else if q.is(i, ")") {
			depth--
		}
		if i++; depth == 0 {
			break
		}
	}
	return i
}

// checkQuery makes sure that a SELECT starts at token i, or follows the WITH clause there.
func (q Question) checkQuery(i int) error {
	for q.is(i, "(") {
		i++
	}
	if !q.is(i, "WITH") {
		if q.is(i, "SELECT") {
			return nil
		}
		return faultAt(q.offset(i), "a SELECT is expected here, since queries here only read", onlyQueries)
	}
	if q.is(i+1, "RECURSIVE") {
		i++
	}
	for more := true; more; more = q.is(i, ",") {
		if q.is(i+1, "FILES", `"FILES"`) {
			return faultAt(q.offset(i+1), "the name files is taken by the rows that you are querying", "choose another")
		}
		if i = q.past(i + 2); !q.is(i, "AS") || !q.is(i+1, "(") {
			return faultAt(q.offset(i), "AS and a query in parentheses are expected here", "write WITH name AS (SELECT …) SELECT …")
		}
		i = q.past(i + 1)
	}
	return q.checkQuery(i)
}

// Statement is a question as it is sent.
type Statement struct {
	SQL string
	// Start and End enclose the question's text, which starts a line and keeps every position.
	Start, End int
}

// Over makes the statement in which files stands for relation. orderBy, if not empty, sorts the
// whole result. limit, if not 0, spares the server the rows beyond it, unless the query has a limit of its own.
func (q Question) Over(relation, orderBy string, limit int) Statement {
	with, text, head, tail := "WITH", q.text, "", ""
	switch {
	case orderBy != "":
		head, tail = "SELECT * FROM (\n", "\n) ORDER BY "+orderBy
	case q.is(0, "WITH"): // Its clause goes on from ours.
		keywords := q.tokens[:1]
		if head = ",\n"; q.is(1, "RECURSIVE") {
			with, keywords = "WITH RECURSIVE", q.tokens[:2]
		}
		for _, t := range keywords {
			text = text[:t.Pos] + strings.Repeat(" ", len(t.Text)) + text[t.End:]
		}
	}
	if limit > 0 && (orderBy != "" || !q.limited) {
		tail += fmt.Sprintf("\nLIMIT %d", limit)
	}
	head = with + " files AS (\n" + relation + "\n)\n" + head
	return Statement{head + text + tail, len(head), len(head) + len(text)}
}
