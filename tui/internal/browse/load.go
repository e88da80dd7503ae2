package browse

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/tui/internal/app"
	"github.com/stagelift/stagelift/tui/internal/dialog"
	"github.com/stagelift/stagelift/tui/internal/draft"
	"github.com/stagelift/stagelift/tui/internal/mapping"
)

// target is what an entry means to the loader.
type target struct {
	source string
	only   []string
	// folder is the path that the files of source are relative to.
	folder string
	// file is the entry's name, if it is a file.
	file string
}

// place is where to come back to for t: its folder, or a glob as it was typed.
func (t target) place() string {
	if t.file != "" && strings.HasSuffix(t.source, "/"+t.file) {
		return t.folder
	}
	return t.source
}

// target describes the entry called name, or the open folder for the empty name.
func (s *Screen) target(name string) target {
	e := entry{name: name}
	t := target{source: s.here() + name, folder: s.here() + name}
	if e.isFile() {
		t.folder, t.file = s.here(), name
	}
	if s.onDisk() || s.dir+name != "" && s.takesPaths() {
		return t
	}
	t.source, t.folder = s.place.source, strings.TrimSuffix(s.here(), s.dir)
	if s.dir+name != "" {
		t.only = []string{s.dir + name}
	}
	return t
}

// takesPaths reports whether the open place is a folder, to which a path can be
// added. A glob and a single file are not.
func (s *Screen) takesPaths() bool {
	source := s.place.source
	if s.listing != nil && len(s.listing.Files) == 1 && strings.HasSuffix(source, "/"+s.listing.Files[0].Path) {
		return false
	}
	return strings.HasPrefix(source, "@") && !strings.ContainsAny(source, "*?[{")
}

// chosen is the marked entries, or else the one under the cursor.
func (s *Screen) chosen() (t target, label string) {
	if s.marks.count == 0 {
		e := s.selected()
		return s.target(e.name), cmp.Or(e.name, path.Base(s.here())+"/")
	}
	t = s.target("")
	below := strings.TrimPrefix(s.here(), t.folder)
	t.only = make([]string, 0, s.marks.count)
	for i, on := range s.marks.on {
		if on {
			t.only = append(t.only, below+s.entries[i].name)
		}
	}
	return t, fmt.Sprintf("%d marked", s.marks.count)
}

// model is the command line's model, pointed at source. What describes the
// command line's own files does not carry over to others.
func (s *Screen) model(source string) model.Model {
	m, own := s.base.Clone(), s.base.Source
	if s.onDisk() {
		own = diskPath(own)
	}
	if s.base.Source != "" && !strings.HasPrefix(source+"/", strings.TrimSuffix(own, "/")+"/") {
		m.Columns, m.Ignore, m.Pattern, m.Where, m.Hooks, m.Stage = nil, nil, "", "", model.Hooks{}, model.Stage{}
	}
	m.Source = source
	return m
}

var (
	// partition matches a folder that names a slice of the data, not the data.
	partition = regexp.MustCompile(`=|^[0-9_.-]*$|[*?]`)
	dated     = regexp.MustCompile(`[-_ ]*[0-9]{4}[-_]?[0-9]{2}[-_0-9T]*$`)
)

// proposeTable names a table after a file, or after the nearest folder that has a real name.
func proposeTable(folder, file string) string {
	stem, _, _ := strings.Cut(file, ".")
	if stem = dated.ReplaceAllString(stem, ""); !partition.MatchString(stem) && !strings.HasPrefix(stem, "part-") {
		return draft.ProposeName(stem)
	}
	for _, part := range slices.Backward(strings.Split(folder, "/")) {
		if strings.HasPrefix(part, "@") {
			part = part[strings.LastIndex(part, ".")+1:]
		}
		if !partition.MatchString(part) {
			return draft.ProposeName(part)
		}
	}
	return draft.ProposeName("")
}

func (s *Screen) askTable(title, text, verb string, t target, submit func(table string)) {
	proposed := cmp.Or(nearest(s.tables, t.folder, ""), s.base.Table, proposeTable(t.folder, t.file))
	if t.source == s.ledger.model.Source {
		proposed = s.ledger.table
	}
	dialog.Ask(s.app, dialog.Prompt{
		Title: title, Text: text, Warning: s.app.WakeWarning(), Value: proposed, Proposed: true, Verb: verb,
		Check: func(table string) error {
			_, err := s.app.Loader.Session().Resolve(strings.TrimSpace(table))
			return err
		},
		Submit: func(table string) {
			s.remember(t.place())
			submit(strings.TrimSpace(table))
		},
	})
}

// chosenModel is the model for what chosen returned, with the format that the user has set there.
func (s *Screen) chosenModel(t target) model.Model {
	m := s.model(t.source)
	if m.Format = s.format(); s.marks.count > 0 {
		m.Format = nearest(s.formats, s.here(), m.Format)
	}
	return m
}

func (s *Screen) askLoad() {
	t, label := s.chosen()
	m, at := s.chosenModel(t), s.app.Loader.Session().Place()
	text := "A new or an existing table" + app.When(at.Schema != "", " in "+at.Database+"."+at.Schema) + ". Nothing is written before Review."
	s.askTable("Load "+label+" into which table?", text, "map", t, func(table string) {
		m.Table = table
		s.preview.Stop()
		s.track(table, t)
		mapping.Open(s.app, loader.Request{Model: m, Only: t.only})
	})
}
