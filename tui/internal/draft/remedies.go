package draft

import (
	"strconv"
	"strings"

	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/tui/internal/app"
)

// remedy is something to do about an error that names flag.
type remedy struct {
	flag, hint, help string
	// offered is false if the model is that way already.
	offered bool
	do      func()
}

func (d *Draft) remedies() []remedy {
	m := d.Model
	set := func(edit func(*model.Model)) func() { return func() { d.Apply(edit) } }
	return []remedy{
		{"--new-columns", "add columns", "Add the new columns to the table", m.NewColumns != "add", set(func(m *model.Model) { m.NewColumns = "add" })},
		{"--new-columns", "leave them out", "Load without the new columns", m.NewColumns != "ignore", set(func(m *model.Model) { m.NewColumns = "ignore" })},
		{"--widen", "widen", "Widen the table's columns to fit", !m.Widen, nil},
		{"--on-error", "bad rows", "Choose what happens to bad rows", true, nil},
		{"--reload", "reload", "Reload, replacing the rows that these files brought", !m.Reload, nil},
		{"--reload", "do not reload", "Load without replacing any rows", m.Reload, nil},
		{"--unknown", "unknown files", "Choose whether to load files of unknown status", true, nil},
		{"--skip-repeats", "skip repeats", "Leave out the files that repeat another", !m.SkipRepeats, nil},
		{"--break-lock", "break lock", "Take the lock away from the other run", !m.BreakLock, nil},
		{"--no-staging-table", "overwrite in place", "Empty and load the table in one transaction", !m.NoStagingTable, nil},
		{"--no-staging-table", "use staging", "Overwrite through a staging table", m.NoStagingTable, nil},
		{"--date-order", "date order", "Say whether the day or the month comes first", true, nil},
		{"--timezone", "time zone", "Name the time zone of the files", true, nil},
		{"--pattern", "choose files", "Choose the files by a pattern", true, nil},
	}
}

// Remedies gives a digit key to each way out that err names by its flag.
// A remedy with no action of its own changes the setting of that flag.
func (d *Draft) Remedies(err error) (keys []app.Binding) {
	if err == nil {
		return nil
	}
	e, change := session.Explain(err), map[string]func(){}
	for _, s := range d.settings() {
		change[s.flag] = s.change
	}
	for _, r := range d.remedies() {
		if !r.offered || !strings.Contains(e.What+e.Next, r.flag) {
			continue
		}
		if r.do == nil {
			r.do = change[r.flag]
		}
		keys = append(keys, app.Binding{Keys: strconv.Itoa(len(keys) + 1), Hint: r.hint, Help: r.help, Do: r.do})
	}
	return keys
}
