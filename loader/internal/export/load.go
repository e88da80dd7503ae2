package export

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/cloud"
	"github.com/stagelift/stagelift/loader/internal/diagnose"
	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/run"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// load is a model with its files, as every target needs it.
type load struct {
	*job.Job
	// asked is the model as the user gave it; the job's takes in the files that are loaded already.
	asked   model.Model
	lineage bool
	// area is the lasting stage that the export reads, and createStage makes it if the model does.
	area        *source.Area
	createStage string
	readings    []reading
	findings    *diagnose.Findings
	notes       []string
}

func read(ctx context.Context, env *job.Env, m model.Model, target string, p *progress.Progress) (*load, error) {
	address, err := source.Parse(cmp.Or(m.Source, m.Stage.URL))
	if err != nil {
		return nil, err
	}
	table, err := env.Session.Resolve(m.Table)
	if err != nil {
		return nil, err
	}
	stage := table.Sibling(table.Object + "_STAGE")
	local := m.Source == "-" || address.Kind == source.Local
	if m.Source == "-" || local && target != SQL {
		return nil, cannot("Snowflake cannot fetch files from this machine by itself",
			"put them in a stage or a bucket and make that the model's source; --as sql takes local files, and sends them with PUT")
	}
	l := &load{asked: m}
	m.Mode, m.Reload, m.Widen, m.Stage.Temporary = model.Append, false, false, false
	if address.Kind == source.Cloud && m.Stage.Name == "" && m.Stage.URL == "" {
		m.Stage.Name = stage.String() // The export outlives this session, and so must its stage.
	}
	if l.Job, err = env.Open(ctx, m, nil, p); err != nil {
		return nil, err
	}
	l.lineage = run.FillsLineage(l.Job)
	items, err := l.sound(ctx, p)
	if err != nil {
		return nil, err
	}
	if local {
		err = l.stageLocal(stage, items)
	} else {
		err = l.findStage(ctx, m)
	}
	if err != nil {
		return nil, err
	}
	l.group(items)
	l.noteSettings()
	if !local && !l.View.Single {
		err = l.open(ctx, address.Glob, target)
	}
	return l, err
}

// sound returns the files that a load would take, or the error with which it would stop.
func (l *load) sound(ctx context.Context, p *progress.Progress) ([]*inspect.Item, error) {
	if err := run.Admit(l.Job); err != nil {
		return nil, err
	}
	l.findings = &diagnose.Findings{}
	aborts := cmp.Or(l.asked.OnError, model.Abort) == model.Abort
	if suspects := l.Broken(); len(suspects) > 0 || !aborts {
		if !aborts {
			suspects = l.Belonging()
		}
		err := l.Do(ctx, p, "Check rows", func(ctx context.Context, step *progress.Step) (err error) {
			l.findings, err = diagnose.Check(ctx, l.Job, suspects, step)
			return err
		})
		if err == nil && (aborts || l.findings.More || l.overwrites()) {
			err = l.findings.Err()
		}
		if err != nil {
			return nil, err
		}
	}
	taken := func(it *inspect.Item) bool {
		bad, listed := l.findings.Bad[it.Path]
		return it.Readable() && !l.findings.Unreadable[it.Path] && (!listed || l.asked.OnError == model.SkipRow && bad != it.Records-it.Blank)
	}
	items := inspect.Filter(l.Set.Items, taken)
	left := inspect.Filter(l.Set.Items, func(it *inspect.Item) bool { return !it.Empty() && !taken(it) })
	switch {
	case len(items) == 0:
		return nil, cannot("no file in "+l.asked.Source+" has rows to load", "an export is shaped by the files, so it needs at least one; `stagelift check` shows bad ones")
	case len(left) > 0 && l.overwrites():
		return nil, cannot("an overwrite takes every file or none, and "+words.List(inspect.Paths(left))+" would be left out", "choose the files with --pattern")
	case len(left) > 0:
		l.note("left out, as by the load: %s", words.List(inspect.Paths(left)))
	}
	if unmatched := slices.DeleteFunc(slices.Clone(l.View.Files), func(f source.File) bool { return f.Reason != source.Unmatched }); len(unmatched) > 0 {
		l.note("the pattern leaves out %s, such as %s", words.Count(len(unmatched), "file"), unmatched[0].Path)
	}
	if len(l.Unmapped) > 0 {
		l.note("not loaded, since the model has no column for it: %s", words.List(l.Unmapped))
	}
	return items, nil
}

func (l *load) overwrites() bool { return l.asked.Mode == model.Overwrite }

// findStage names the lasting stage in place of the temporary one that stands in for it.
func (l *load) findStage(ctx context.Context, m model.Model) error {
	area := *l.View.Area
	if l.area = &area; m.Stage.Name == "" && m.Stage.URL == "" || !strings.Contains(area.Root, "://") {
		return nil
	}
	if wanted := l.View.Wanted; wanted != nil {
		area.Stage = wanted.Name.String()
	}
	parameters, err := cloud.Parameters(ctx, area.Root+area.Base, m.Stage)
	if l.createStage = "CREATE STAGE IF NOT EXISTS " + area.Stage + " " + parameters; l.mask(l.createStage) != l.createStage {
		l.note("the keys of stage %s are not exported: create it first with `stagelift stages create`, or export with --integration", area.Stage)
	}
	return err
}

// stageLocal gives each local file a folder of its own, named by its ID, in an internal stage.
func (l *load) stageLocal(stage session.Name, items []*inspect.Item) error {
	l.area, l.createStage = source.Internal(stage), "CREATE STAGE IF NOT EXISTS "+stage.String()
	for _, it := range items {
		key := it.ID + it.Key[strings.LastIndexByte(it.Key, '/'):]
		ragged := l.findings.Ragged[it.Parts[0].Key]
		switch {
		case it.OnDisk != source.OnDisk(it.Key):
			return cannot("Snowflake cannot read "+it.Path+" until stagelift has converted it", "save it as CSV or as JSON in UTF-8, or go on loading it with stagelift")
		case strings.ContainsAny(it.OnDisk, "*?["):
			return cannot("PUT would take the name of "+it.Path+" for a pattern", "rename it, or its folder, without * ? and [")
		case len(it.Parts) > 1 && it.Ragged > 0:
			return cannot("a script cannot pick out the rows of "+it.Path+" that have the wrong number of fields", "mend them first; `stagelift check` shows their lines")
		}
		for _, id := range ragged {
			l.findings.Ragged[key] = append(l.findings.Ragged[key], key+id[strings.LastIndexByte(id, ':'):])
		}
		it.Parts = []*inspect.Part{{Item: it, Key: key}}
	}
	l.note("it names the files that are here now, and records their versions of today: export again when they change or others come")
	return nil
}

// onError is the ON_ERROR of a COPY that takes later files.
func (l *load) onError(otherwise string) string {
	if cmp.Or(l.asked.OnError, model.Abort) == model.Abort || l.overwrites() {
		return otherwise
	}
	if l.asked.OnError == model.SkipRow {
		l.note("skip-row becomes SKIP_FILE, since CONTINUE would leave a file in part whose lineage says that it is whole")
	}
	l.note("a file with a bad value is skipped, and only COPY_HISTORY and the COPY's own result say so")
	return "SKIP_FILE"
}

// noteForgetting is for a COPY that leaves it to Snowflake which files are new.
func (l *load) noteForgetting() {
	l.note("a COPY passes over files whose rows were deleted or undone and, once the table is 64 days old, new files that are older than that; `stagelift ls --table` shows them")
}

// noteDrift says what goes unnoticed in later files when nothing looks at them first.
func (l *load) noteDrift(r reading) {
	switch shape := r.Group.Shape; {
	case shape.Kind == format.CSV && shape.Custom == "":
		l.note("fields are read by position, and nothing checks a later file's header or counts its fields: other columns, or a short row, would load shifted or as NULL")
	case shape.Kind.Typed():
		l.note("later files are trusted to declare today's types: a finer decimal would be rounded, a new column is not loaded, and a renamed one gives NULL")
	case shape.Kind == format.JSON && !r.Group.Whole():
		l.note("in later files a new key is not loaded, and a key in another letter case gives NULL")
	}
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9_]+`)

// fileName is the table's name, fit for a file and for a dbt model.
func (l *load) fileName() string {
	return cmp.Or(strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(l.Table.Name.Object), "_"), "_"), "load")
}

// createTable makes the table, or gives one that exists the columns that the model adds.
func (l *load) createTable() []string {
	name := l.Table.Name.String()
	list := []string{run.CreateSQL(l.Job, "CREATE TABLE IF NOT EXISTS "+name, l.lineage)}
	for i, c := range l.Model.Columns {
		if l.Columns[i].New && l.Model.NewColumns == "add" {
			list = append(list, fmt.Sprintf("ALTER TABLE %s ADD COLUMN IF NOT EXISTS %s %s", name, session.Ident(c.Stored()), l.Columns[i].Type))
		}
	}
	return list
}
