package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/session/sqlparse"
)

// hooks holds the statements of a model's hooks, in the order in which they run:
// before, beforeDDL, BEGIN, first, the load, last, COMMIT, lastDDL, after.
// The DDL ones asked to be inside, where they would commit the transaction.
type hooks struct{ before, beforeDDL, first, last, lastDDL, after []string }

func (h hooks) inside() bool { return len(h.first)+len(h.last) > 0 }

// write reports whether a hook may change data, which an undo would not know of.
func (h hooks) write() bool {
	return slices.ContainsFunc(slices.Concat(h.before, h.beforeDDL, h.first, h.last, h.lastDDL, h.after), func(sql string) bool {
		return !slices.Contains([]string{"SELECT", "GRANT", "COMMENT", "SHOW"}, strings.ToUpper(strings.Fields(sql)[0]))
	})
}

func (p *Plan) readHooks(given model.Hooks) (h hooks, err error) {
	sort := func(list []model.Hook, outside, ddl, inside *[]string) error {
		for _, hook := range list {
			statements, err := sqlparse.Split(hook.SQL)
			if err != nil {
				return &session.Error{What: "the hook " + words.Quote(p.Job.Session.Mask(hook.SQL)) + " has a quote or comment that is not closed", Next: "correct it in the model", Usage: true}
			}
			for _, sql := range statements {
				tokens, _ := sqlparse.Lex(sql)
				switch {
				case slices.Contains([]string{"BEGIN", "START", "COMMIT", "ROLLBACK"}, tokens[0].Value), tokens[0].Value == "ALTER" && strings.Contains(strings.ToUpper(sql), "AUTOCOMMIT"):
					return &session.Error{What: "a hook may not start or end a transaction: " + words.Quote(p.Job.Session.Mask(sql)), Next: "set transaction: false to run a hook outside the load's own", Usage: true}
				case hook.Transaction != nil && !*hook.Transaction:
					*outside = append(*outside, sql)
				case session.IsDDL(sql):
					*ddl = append(*ddl, sql)
					p.warn("the hook %s is DDL, which would commit the transaction, so it runs just outside it", words.Quote(p.Job.Session.Mask(sql)))
				default:
					*inside = append(*inside, sql)
				}
			}
		}
		return nil
	}
	if err := sort(given.Before, &h.before, &h.beforeDDL, &h.first); err != nil {
		return h, err
	}
	return h, sort(given.After, &h.after, &h.lastDDL, &h.last)
}

// ScriptHooks returns a job's hooks as statements: before BEGIN, after it, before COMMIT, and after that.
func ScriptHooks(j *job.Job) (before, first, last, after []string, err error) {
	h, err := (&Plan{Job: j}).readHooks(j.Model.Hooks)
	spell := func(lists ...[]string) (statements []string) {
		for _, sql := range slices.Concat(lists...) {
			statements = append(statements, sqlgen.WithTable(sql, j.Table.Name))
		}
		return statements
	}
	return spell(h.before, h.beforeDDL), spell(h.first), spell(h.last), spell(h.lastDDL, h.after), err
}

func (p *Plan) addHooks(step string, statements []string, table session.Name) {
	for _, sql := range statements {
		sql = sqlgen.WithTable(sql, table)
		p.add(step, func(ctx context.Context, step *progress.Step) error {
			shown := words.Quote(p.Job.Session.Mask(sql))
			step.Say(shown)
			err := p.Job.Session.Exec(ctx, sql)
			if err == nil || ctx.Err() != nil {
				return err
			}
			next := "correct the hook; the load was rolled back"
			if p.visible() {
				next = "the rows are loaded and stay; correct the hook, and run it yourself with `stagelift sql`"
			}
			return &session.Error{What: fmt.Sprintf("the hook %s failed: %s", shown, err), Next: next, Err: err}
		}, sql)
	}
}
