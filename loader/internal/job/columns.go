package job

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// complete fills in what the model leaves to the files: columns, their names, and their types.
func (f *Files) complete(ctx context.Context, m model.Model, strict bool) (*Job, error) {
	j := &Job{Files: f, Model: m.Clone(), asked: m, Strict: strict, Warnings: f.fileWarnings()}
	j.Model.Version, j.Model.Format = model.Version, f.pinFormat(m.Format)
	if len(f.Set.Groups) == 0 {
		j.Columns = make([]Column, len(m.Columns))
		return j, nil
	}
	if err := j.checkExpressions(); err != nil {
		return nil, err
	}
	if len(m.Columns) == 0 && m.Format.Options != "" {
		return nil, &session.Error{What: "with format options of your own, nothing is detected", Next: "list the model's columns, from $1, $2 and so on", Usage: true}
	}
	if len(m.Columns) == 0 || m.NewColumns == "add" {
		j.proposeFields()
		j.proposeFolders()
	}
	if len(m.Columns) == 0 && m.NewColumns == "" {
		j.Model.NewColumns = "stop" // So a saved model notices a column that later files add.
	}
	j.Columns = make([]Column, len(j.Model.Columns))
	j.Unmapped = j.unmapped()
	j.countFiles()
	j.noteTransliterated()
	if err := j.chooseTypes(ctx); err != nil {
		return nil, err
	}
	return j, nil
}

// free returns the fields of g that no column reads and that the model does not ignore.
func (j *Job) free(g *inspect.Group) []format.Field {
	if g.Shape.Custom != "" {
		return nil
	}
	taken := map[string]bool{}
	take := func(columns []model.Column) {
		for _, fields := range sqlgen.Bind(columns, g) {
			for _, f := range fields {
				taken[f.Name] = true
				if f.Position == 1 && g.Shape.Kind != format.CSV { // The whole record.
					for _, other := range g.Fields {
						taken[other.Name] = true
					}
				}
			}
		}
	}
	take(j.Model.Columns)
	take([]model.Column{{From: slices.Concat(j.Model.Ignore, j.references()), Name: "-"}})
	return slices.DeleteFunc(slices.Clone(g.Fields), func(f format.Field) bool { return taken[f.Name] })
}

func (j *Job) unmapped() []string {
	var found []string
	for _, g := range j.Set.Groups {
		for _, f := range j.free(g) {
			if !slices.Contains(found, f.Name) {
				found = append(found, f.Name)
			}
		}
	}
	return found
}

// proposeFields adds a column for each field that has none, in order of first appearance.
func (j *Job) proposeFields() {
	used := map[string]bool{}
	for _, c := range j.Model.Columns {
		used[c.Stored()] = true
	}
	start := len(j.Model.Columns)
	for _, g := range j.Set.Groups {
		alike := map[string]int{}
		for _, f := range j.free(g) {
			if i, ok := alike[names.Key(f.Name)]; ok && !f.Own {
				j.Model.Columns[i].From = append(j.Model.Columns[i].From, f.Name)
				continue
			}
			name := j.nameFor(f, g, used)
			alike[names.Key(f.Name)], used[name] = len(j.Model.Columns), true
			j.Model.Columns = append(j.Model.Columns, model.Column{Name: session.Ident(name), From: model.List{f.Name}})
		}
		// Other spellings that were matched go into the model too, where they can be seen.
		for i, fields := range sqlgen.Bind(j.Model.Columns, g)[start:] {
			for _, f := range fields {
				if c := &j.Model.Columns[start+i]; !slices.Contains(c.From, f.Name) {
					c.From = append(c.From, f.Name)
				}
			}
		}
	}
}

// nameFor returns the table's column for a field, or a new name.
func (j *Job) nameFor(f format.Field, g *inspect.Group, used map[string]bool) string {
	plain := names.Column(f.Name)
	if g.Whole() {
		plain = "VALUE"
	}
	numbered := names.Distinct(plain, func(name string) bool { return used[name] })
	candidates := []string{f.Name, numbered}
	// Headers that collide were numbered in the order of the first load, which may not be this file's.
	if i := slices.IndexFunc(j.Earlier.Columns, func(c model.Column) bool { return c.Path == "" && slices.Contains(c.From, f.Name) }); i >= 0 && f.Own {
		candidates = slices.Insert(candidates, 0, j.Earlier.Columns[i].Stored())
	}
	data := j.Table.Data()
	for _, match := range []func(column, name string) bool{
		func(column, name string) bool { return column == name },
		func(column, name string) bool { return names.Key(column) == names.Key(name) },
	} {
		for _, name := range candidates {
			if i := slices.IndexFunc(data, func(c ledger.Column) bool { return !used[c.Name] && match(c.Name, name) }); i >= 0 {
				return data[i].Name
			}
		}
	}
	return numbered
}

// proposeFolders adds a column for each key of key=value folders, unless a column has that name.
func (j *Job) proposeFolders() {
	seen, used := map[string]bool{}, map[string]bool{}
	for _, c := range j.Model.Columns {
		seen[names.Key(c.Stored())], seen[names.Key(c.FromPath)], used[c.Stored()] = true, true, true
	}
	for _, ignored := range j.Model.Ignore {
		seen[names.Key(ignored)] = true
	}
	for _, it := range j.Readable() {
		for _, folder := range source.Folders(it.Key) {
			if seen[names.Key(folder.Key)] || j.Model.Source == "-" {
				continue
			}
			seen[names.Key(folder.Key)] = true
			name := j.nameFor(format.Field{Name: folder.Key}, &inspect.Group{}, used)
			_, inTable := j.Table.Column(name)
			// A folder at or above the source is no reason to stop a load into a table that does without it.
			if inTable || !j.Table.Exists || strings.Contains("/"+it.Path, "/"+folder.Key+"=") {
				used[name], j.Model.Columns = true, append(j.Model.Columns, model.Column{Name: session.Ident(name), FromPath: folder.Key})
			}
		}
	}
}

// countFiles notes which files have which columns.
func (j *Job) countFiles() {
	for _, g := range j.Set.Groups {
		bound := sqlgen.Bind(j.Model.Columns, g)
		for _, it := range g.Items {
			var own map[string]bool
			if g.Shape.Kind != format.CSV && len(it.Shape.Names) > 0 && len(it.Shape.Names) < len(g.Fields) {
				own = map[string]bool{}
				for _, name := range it.Shape.Names {
					own[name] = true
				}
			}
			for i, c := range j.Model.Columns {
				has := c.Expr != "" || slices.ContainsFunc(bound[i], func(f format.Field) bool { return own == nil || own[f.Name] || f.Position > 0 })
				if c.FromPath != "" {
					_, has = source.FolderOf(it.Key, c.FromPath)
				}
				if has {
					j.Columns[i].Files++
				} else {
					j.Columns[i].Missing = append(j.Columns[i].Missing, it.Path)
				}
			}
		}
	}
	for i, c := range j.Columns {
		if c.Files == 0 {
			j.Warnings = append(j.Warnings, "no file of this load has column "+j.Model.Columns[i].Name)
		} else if len(c.Missing) > 0 && j.Set.Groups[0].Shape.Kind != format.JSON {
			j.Warnings = append(j.Warnings, fmt.Sprintf("column %s has no value in the rows of %s", j.Model.Columns[i].Name, fewOf(c.Missing)))
		}
	}
}

// fewOf names one or two files, and counts more.
func fewOf(paths []string) string {
	if list := strings.Join(paths, ", "); len(paths) == 1 || len(paths) == 2 && len(list) <= 50 {
		return list
	}
	return words.Count(len(paths), "file") + ", such as " + path.Base(paths[0])
}

// noteTransliterated tells of the columns that are about to be created under a name made from another script.
func (j *Job) noteTransliterated() {
	var made []string
	for _, c := range j.Model.Columns {
		if _, exists := j.Table.Column(c.Stored()); !exists && len(c.From) > 0 && names.Transliterated(c.From[0], c.Stored()) {
			made = append(made, c.From[0]+" is "+c.Stored())
		}
	}
	if len(made) > 0 {
		j.Warnings = append(j.Warnings, "names were spelled in Latin letters, Han characters as in Chinese; rename them in Map or in the model: "+words.List(made))
	}
}
