// Package foreign reads a COPY that someone else wrote into a job, so that its
// failure can be checked like one of our own.
package foreign

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/spelling"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/session/sqlparse"
)

// statement is a COPY, plain or transforming, taken apart.
type statement struct {
	*sqlparse.Copy
	env  *job.Env
	id   string
	near session.Name
	from sqlparse.Location
	// items is the select list of a transforming COPY, and alias its name for the stage.
	items []sqlparse.SelectItem
	alias string
	// header is that of CSV files which are matched by name.
	header []string
}

// Open returns the job of the COPY with a query id.
func Open(ctx context.Context, env *job.Env, id string, p *progress.Progress) (j *job.Job, err error) {
	step := progress.NewStep("Read the statement and list its files")
	progress.Add(p, step)
	err = step.Run(ctx, func(ctx context.Context, step *progress.Step) error {
		found, err := ledger.FindStatement(ctx, env.Session, id)
		if err != nil {
			return err
		}
		st := &statement{env: env, id: found.ID, near: found.Near}
		if err := st.parse(found.Text); err != nil {
			return err
		}
		if j, err = st.open(ctx); err == nil {
			step.Say(words.Count(len(j.Chosen), "file"))
		}
		return err
	})
	return j, err
}

func (st *statement) refuse(why string) error {
	return &session.Error{
		What: fmt.Sprintf("query %s cannot be checked: %s", st.id, st.env.Session.Mask(why)),
		Next: "check the files themselves with `stagelift check SOURCE --table T`",
	}
}

func (st *statement) parse(text string) error {
	parsed, err := sqlparse.Parse(text)
	if err != nil {
		return st.refuse("its text cannot be read (" + err.Error() + ")")
	}
	var ok bool
	if st.Copy, ok = parsed.(*sqlparse.Copy); !ok {
		return st.refuse("it is not a COPY into a table")
	}
	st.from = sqlparse.Location{Kind: sqlparse.TableStage, Name: st.Table}
	if st.From != nil {
		st.from = *st.From
	}
	if st.Query == nil {
		return nil
	}
	if body, ok := st.Query.Body.(*sqlparse.Select); ok {
		if scan, ok := body.From.(*sqlparse.StageScan); ok {
			st.from, st.items, st.alias, st.Options = scan.Location, body.Items, scan.Alias.Name, slices.Concat(st.Options, scan.Options)
			return nil
		}
	}
	return st.refuse("it does not select from one stage")
}

// resolve completes a name as the session that wrote it would.
func resolve(name sqlparse.Name, near session.Name) session.Name {
	parts := slices.Concat([]string{near.Database, near.Schema, ""}[:max(3-len(name), 0)], name)
	return session.Name{Database: parts[0], Schema: parts[1], Object: parts[2]}
}

// option returns a copy option's value in upper case, or "".
func (st *statement) option(name string) string {
	v, _ := st.Options.Get(name)
	return strings.ToUpper(v.Text)
}

func (st *statement) open(ctx context.Context) (*job.Job, error) {
	table, err := ledger.Describe(ctx, st.env.Session, resolve(st.Table, st.near))
	if err != nil {
		return nil, err
	}
	if !table.Exists {
		return nil, st.refuse("its table " + table.Name.String() + " does not exist, or this role may not see it")
	}
	st.env.Scratch.Near(table.Name)
	m := model.Model{Version: model.Version, Table: table.Name.String(), Mode: model.Append}
	li, desc, err := st.list(ctx, &m)
	if err != nil {
		return nil, err
	}
	f, err := st.format(ctx, desc)
	if err != nil {
		return nil, err
	}
	if f.is("PARSE_HEADER", "TRUE") {
		if err := st.readHeader(ctx, li, f); err != nil {
			return nil, err
		}
	}
	given, err := st.columns(&m, table, f)
	if err != nil {
		return nil, err
	}
	m.Source, m.Format.Options = li.Source, f.String()
	return st.env.OpenGiven(ctx, m, table, li, given)
}

// area returns where the files are and the path below it, with DESC STAGE if the stage is a named one.
func (st *statement) area(ctx context.Context, m *model.Model) (area *source.Area, path string, desc *session.Result, err error) {
	name := resolve(st.from.Name, st.near)
	switch st.from.Kind {
	case sqlparse.UserStage:
		return source.UserStage(), st.from.Path, nil, nil
	case sqlparse.TableStage:
		return source.TableStage(name), st.from.Path, nil, nil
	case sqlparse.ExternalURL: // The history masks its credentials, so this machine's are used.
		root, key := source.SplitURL(st.from.Path)
		cut := strings.LastIndexByte(key, '/') + 1
		integration, _ := st.Options.Get("STORAGE_INTEGRATION")
		endpoint, _ := st.Options.Get("ENDPOINT")
		m.Stage = model.Stage{Integration: integration.Text, Endpoint: endpoint.Text}
		area, err = st.env.Finder().Over(ctx, root+key[:cut], m.Stage)
		return area, key[cut:], nil, err
	}
	if desc, err = st.env.Session.Query(ctx, "DESC STAGE "+name.String()); err != nil {
		return nil, "", nil, err
	}
	return source.Described(name, desc), st.from.Path, desc, nil
}

// list finds the statement's files. Its path is a string prefix, and hidden files count too.
func (st *statement) list(ctx context.Context, m *model.Model) (*source.Listing, *session.Result, error) {
	area, path, desc, err := st.area(ctx, m)
	if err != nil {
		return nil, nil, err
	}
	folder := path[:strings.LastIndexByte(path, '/')+1]
	li := &source.Listing{Area: area, Root: area.Root, Source: "@" + area.Stage + "/" + folder}
	if st.from.Kind == sqlparse.ExternalURL {
		li.Source = area.Root + area.Base
	}
	list, prefix := "LIST "+session.StagePath(area.Stage, path), area.Base+path
	files, named := st.Options.Get("FILES")
	wanted := map[string]bool{}
	for _, v := range append(files.List, files) {
		if v.Kind == sqlparse.StringValue {
			wanted[prefix+v.Text], wanted[source.AsFolder(prefix)+v.Text] = true, true
		}
	}
	if pattern, ok := st.Options.Get("PATTERN"); ok && !named {
		// LIST matches a file's whole name, and COPY may match what follows the path.
		list += " PATTERN = " + session.Literal("(.*"+spelling.Exactly(prefix)+"/?)?("+pattern.Text+")")
	}
	err = area.Each(ctx, st.env.Session, list, func(f source.File) {
		if !strings.HasSuffix(f.Key, "/") && (!named || wanted[f.Key]) {
			f.Path = cmp.Or(strings.TrimPrefix(strings.TrimPrefix(f.Key, area.Base+folder), "/"), f.Key)
			li.Files = append(li.Files, f)
		}
	})
	if err == nil && len(li.Files) == 0 {
		err = st.refuse("none of its files is in " + li.Source + " now")
	}
	return li, desc, err
}
