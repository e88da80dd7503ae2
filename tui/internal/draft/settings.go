package draft

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/tui/internal/app"
	"github.com/stagelift/stagelift/tui/internal/dialog"
	"github.com/stagelift/stagelift/tui/internal/preview"
)

// setting is an option of the load, under the name of its flag.
type setting struct {
	label, flag, value string
	change             func()
}

// option is a value of a setting, and what it means.
type option struct{ value, note string }

// choose offers options, the first of which is the default.
func (d *Draft) choose(title, current string, set func(*model.Model, string), options ...option) {
	p := dialog.Picker{Title: title}
	for i, o := range options {
		if o.value == current {
			p.At = i
		}
		p.Choices = append(p.Choices, dialog.Choice{Label: o.value, Note: o.note, Do: func() {
			d.Apply(func(m *model.Model) { set(m, o.value) })
		}})
	}
	dialog.Pick(d.app, p)
}

func (d *Draft) oneOf(label, flag string, field func(*model.Model) *string, options ...option) setting {
	value := cmp.Or(*field(&d.Model), options[0].value)
	return setting{label, flag, value, func() {
		d.choose(label, value, func(m *model.Model, v string) { *field(m) = v }, options...)
	}}
}

func (d *Draft) toggle(label, flag string, field func(*model.Model) *bool) setting {
	on := *field(&d.Model)
	return setting{label, flag, cmp.Or(app.When(on, "on"), "off"), func() { d.Apply(func(m *model.Model) { *field(m) = !on }) }}
}

func (d *Draft) text(label, flag, about string, field func(*model.Model) *string) setting {
	value := *field(&d.Model)
	edit := func(v string) func(*model.Model) { return func(m *model.Model) { *field(m) = strings.TrimSpace(v) } }
	return setting{label, flag, cmp.Or(value, "not set"), func() {
		dialog.Ask(d.app, dialog.Prompt{
			Title: label, Text: about, Value: value, Extend: flag == "where", Verb: "set",
			Check:  func(v string) error { return d.Check(edit(v)) },
			Submit: func(v string) { d.Apply(edit(v)) },
		})
	}}
}

func (d *Draft) reload() setting {
	return d.toggle("Replace the rows of changed files", "--reload", func(m *model.Model) *bool { return &m.Reload })
}

func (d *Draft) settings() []setting {
	return []setting{
		d.oneOf("Columns that the table lacks", "--new-columns", func(m *model.Model) *string { return &m.NewColumns },
			option{"stop", "refuse the load"}, option{"add", "add them to the table"}, option{"ignore", "leave them out"}),
		d.toggle("Widen columns that are too narrow", "--widen", func(m *model.Model) *bool { return &m.Widen }),
		d.oneOf("Bad rows", "--on-error", func(m *model.Model) *string { return &m.OnError },
			option{model.Abort, "stop and roll back"}, option{model.SkipFile, "leave out their files"}, option{model.SkipRow, "leave out only those rows"}),
		d.reload(),
		d.oneOf("Files of unknown status", "--unknown", func(m *model.Model) *string { return &m.Unknown },
			option{"skip", "leave them alone"}, option{"load", "load them, at the risk of doubling rows"}),
		d.toggle("Skip files that repeat a loaded one", "--skip-repeats", func(m *model.Model) *bool { return &m.SkipRepeats }),
		d.toggle("Break another run's lock", "--break-lock", func(m *model.Model) *bool { return &m.BreakLock }),
		d.toggle("Overwrite without a staging table", "--no-staging-table", func(m *model.Model) *bool { return &m.NoStagingTable }),
		{"Day or month first", "--date-order", cmp.Or(d.Model.DateOrder, "detect"), func() { d.Answer("date_order", "") }},
		d.text("Time zone", "--timezone", "A name such as Europe/Berlin. The default is UTC.", func(m *model.Model) *string { return &m.Timezone }),
		d.text("File pattern", "--pattern", "A glob such as *.csv.gz. Only the files that match are loaded.", func(m *model.Model) *string { return &m.Pattern }),
		d.text("Row filter", "where", "SQL that is true for the rows to keep.", func(m *model.Model) *string { return &m.Where }),
	}
}

// Answer asks a question that the files cannot settle: "date_order" or "decimal".
func (d *Draft) Answer(asks, question string) {
	if asks == "decimal" {
		d.choose(cmp.Or(question, "Decimal mark"), d.Model.Format.Decimal, func(m *model.Model, v string) { m.Format.Decimal = v },
			option{".", "a point: 1,204 is over a thousand"}, option{",", "a comma: 1,204 is a little over one"})
		return
	}
	d.choose(cmp.Or(question, "Day or month first?"), d.Model.DateOrder, func(m *model.Model, v string) { m.DateOrder = v },
		option{"dmy", "day first: 02/03 is 2 March"}, option{"mdy", "month first: 02/03 is February 3"})
}

func (d *Draft) chooseMode() {
	d.choose("Mode", d.Mode(), func(m *model.Model, v string) { m.Mode, m.Reload = v, m.Reload && v == model.Incremental },
		option{model.Incremental, "load only the files that are not in the table"},
		option{model.Append, "add every file's rows, all or nothing"},
		option{model.Overwrite, "replace the table's rows by these files"})
}

func (d *Draft) chooseSetting() {
	p := dialog.Picker{Title: "Options"}
	for _, s := range d.settings() {
		choice := dialog.Choice{Label: s.label + " (" + s.flag + ")", Note: s.value, Do: s.change}
		p.Choices = append(p.Choices, choice)
	}
	dialog.Pick(d.app, p)
}

// trouble is what the loader last had to say against the model or the files.
func (d *Draft) trouble() string {
	switch {
	case d.Err != nil:
		e := session.Explain(d.Err)
		return e.What + " " + e.Next
	case d.Job != nil:
		return strings.Join(d.Job.Mapping().Warnings, " ")
	}
	return ""
}

func (d *Draft) chooseFormat() {
	p := dialog.Picker{Title: "Format", At: max(preview.SettingIn(d.trouble()), 0)}
	for _, s := range preview.Settings {
		p.Choices = append(p.Choices, dialog.Choice{Label: s.Name, Note: cmp.Or(s.Get(d.Model.Format), "detect"), Do: func() {
			s.Choose(d.app, d.Model.Format, func(f model.Format) { d.setFormat(s.Name, f) })
		}})
	}
	dialog.Pick(d.app, p)
}

// setFormat drops the columns if the setting decides which columns the files have.
func (d *Draft) setFormat(setting string, f model.Format) {
	reshapes := slices.Contains([]string{"type", "delimiter", "header", "skip lines", "sheet"}, setting)
	d.Apply(func(m *model.Model) {
		if m.Format = f; reshapes {
			m.Columns, m.Ignore = nil, nil
		}
	})
	if reshapes && d.Job != nil {
		d.app.Say("The columns are inferred again; u brings back the old ones.")
	}
}

// SettingKeys change how the load is made. Each option is also in the palette.
func (d *Draft) SettingKeys() []app.Binding {
	table := d.text("Table", "--table", "A new or an existing table, as TABLE or DB.SCHEMA.TABLE.", func(m *model.Model) *string { return &m.Table })
	keys := []app.Binding{
		{Keys: "m", Hint: "mode", Help: "Choose the mode: incremental, append or overwrite", Do: d.chooseMode},
		{Keys: "o", Hint: "options", Help: "Change an option of the load", Do: d.chooseSetting},
		{Keys: "f", Help: "Change a format setting", Do: d.chooseFormat},
		{Keys: "T", Help: "Load into another table", Do: table.change},
		d.editorKey(),
	}
	for _, s := range d.settings() {
		keys = append(keys, app.Binding{Keys: app.When(s.flag == "--reload", "R"), Help: s.label + " (" + s.flag + "): " + s.value, Do: s.change})
	}
	return keys
}
