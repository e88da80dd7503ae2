package job

import (
	"fmt"
	"slices"

	"github.com/stagelift/stagelift/loader/internal/coltype"
	"github.com/stagelift/stagelift/loader/internal/infer"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// subject is a column, or an operand of an expression, whose type is being settled.
type subject struct {
	column *model.Column
	info   *Column
	// table is the type of the table's column, and has no Kind if there is none.
	table coltype.Type
	// declared holds the types that files give it. Without any, inputs are the values to judge.
	declared []coltype.Type
	inputs   []infer.Input
	typed    bool // The model gave a type.
}

// subjects returns the model's columns and then the operands that are no column's own field.
func (j *Job) subjects() ([]*subject, map[string]*model.Column, error) {
	columns := j.Model.Columns
	subjects := make([]*subject, len(columns))
	for i := range columns {
		s := &subject{column: &columns[i], info: &j.Columns[i], typed: columns[i].Type != ""}
		existing, inTable := j.Table.Column(columns[i].Stored())
		if s.table, s.info.New = existing.Type, j.Table.Exists && !inTable; inTable && existing.Type.Kind == "" {
			return nil, nil, &session.Error{
				What: fmt.Sprintf("column %s of %s has the type %s, which stagelift cannot guard", existing.Name, j.Table.Name, existing.Declared),
				Next: "leave the column out of the model, or load into a VARIANT column and convert it there",
			}
		}
		subjects[i] = s
	}
	j.gather(subjects, columns)
	operands := map[string]*model.Column{}
	for _, name := range j.references() {
		if operands[name] != nil {
			continue
		}
		same := func(text string) bool { return text != "" && names.Key(text) == names.Key(name) }
		i := slices.IndexFunc(columns, func(c model.Column) bool {
			return c.Path == "" && (slices.ContainsFunc(c.Sources(), same) || same(c.FromPath))
		})
		s := &subject{column: &model.Column{Name: "{" + name + "}", From: model.List{name}}, info: &Column{}}
		if _, inPath := source.FolderOf(j.Readable()[0].Key, name); i < 0 && !j.gather([]*subject{s}, []model.Column{*s.column}) {
			if s.column.From, s.column.FromPath = nil, name; !inPath {
				i = slices.IndexFunc(columns, func(c model.Column) bool { return c.Expr == "" && same(c.Stored()) })
			}
			if i < 0 && !inPath {
				return nil, nil, &session.Error{What: "an expression names {" + name + "}, and no file has such a column", Next: "check the spelling against `stagelift preview --raw`"}
			}
		}
		if i >= 0 {
			operands[name] = &columns[i]
		} else {
			operands[name], subjects = s.column, append(subjects, s)
		}
	}
	return subjects, operands, nil
}

// gather finds each subject's values in the files, and reports whether there are any.
func (j *Job) gather(subjects []*subject, columns []model.Column) (found bool) {
	for _, g := range j.Set.Groups {
		for i, fields := range sqlgen.Bind(columns, g) {
			s := subjects[i]
			for _, f := range fields {
				in := infer.Input{Group: g}
				in.SQL, in.Variant = sqlgen.Raw(g, columns[i], f)
				if found = true; len(f.Declared) > 0 && columns[i].Path == "" {
					s.declared = append(s.declared, f.Declared...)
					if in.OnlyZone = true; !slices.ContainsFunc(f.Declared, coltype.Type.IsTimestamp) {
						continue
					}
				}
				s.inputs = append(s.inputs, in)
			}
		}
	}
	return found
}

// buckets returns a subject's values, if they have been read.
func (j *Job) buckets(s *subject) (all []infer.Bucket, known bool) {
	if key := s.column.FromPath; key != "" {
		var values []string
		for _, it := range j.Readable() {
			if f, ok := source.FolderOf(it.Key, key); ok && f.Value != source.NullFolder {
				values = append(values, f.Value)
			}
		}
		return infer.Of(values), true
	}
	for _, in := range s.inputs {
		buckets, ok := j.Profiler.Known(in)
		if !ok {
			return nil, false
		}
		all = append(all, buckets...)
	}
	return all, true
}
