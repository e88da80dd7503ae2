package source

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/spelling"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// Area is a stage, with what it takes to convert between its spellings of a
// file. Everything else in the loader uses keys: a file's name from the root
// of its bucket, container or internal stage.
type Area struct {
	// Stage is spelled for SQL, without its @.
	Stage string
	// Base is the part of every key that the stage's URL covers.
	Base string
	// Root and a key make a file's location.
	Root string
	// Table is set for a table's own stage, whose files go when the table does.
	Table *session.Name
	// Hints holds what the stage's own file format says about its files.
	Hints model.Format

	listed string // What LIST and COPY put before the key on a named internal stage.
}

// Internal returns the area of a named internal stage.
func Internal(stage session.Name) *Area {
	return &Area{Stage: stage.String(), Root: "@" + stage.String() + "/", listed: strings.ToLower(stage.Object) + "/"}
}

// UserStage returns the area of the user's own stage.
func UserStage() *Area { return &Area{Stage: "~", Root: "@~/"} }

// TableStage returns the area of a table's own stage.
func TableStage(table session.Name) *Area {
	stage := table.Parent() + ".%" + session.Ident(table.Object)
	return &Area{Stage: stage, Root: "@" + stage + "/", Table: &table}
}

// External returns the area of a stage over url.
func External(stage, url string) *Area {
	root, base := SplitURL(url)
	return &Area{Stage: stage, Root: root, Base: base}
}

// SplitURL cuts a URL after its bucket, or after its container on Azure.
func SplitURL(url string) (root, key string) {
	scheme, rest, _ := strings.Cut(url, "://")
	scheme = strings.ToLower(scheme)
	n := 2
	if scheme == "azure" {
		n = 3
	}
	parts := append(strings.SplitN(rest, "/", n), "", "")[:n]
	return scheme + "://" + strings.Join(parts[:n-1], "/") + "/", parts[n-1]
}

// Kind is the type of the stage's own file format, if it has one.
func (a *Area) Kind() format.Kind { return format.KindOf(a.Hints.Type) }

// Format completes f with the stage's hints. Its type is none of them: one stage often holds files of many.
func (a *Area) Format(f model.Format) model.Format {
	f.Delimiter, f.Quote = cmp.Or(f.Delimiter, a.Hints.Delimiter), cmp.Or(f.Quote, a.Hints.Quote)
	f.Escape, f.Encoding = cmp.Or(f.Escape, a.Hints.Escape), cmp.Or(f.Encoding, a.Hints.Encoding)
	return f
}

// open reports whether the stage's URL ends inside a name. It is then a string
// prefix to which Snowflake joins paths with no slash, so none is ever given.
func (a *Area) open() bool { return a.Base != "" && !strings.HasSuffix(a.Base, "/") }

// Location spells the place that holds every key with this prefix.
func (a *Area) Location(prefix string) string { return session.StagePath(a.Stage, a.Below(prefix)) }

// Below is the path of that place within the stage.
func (a *Area) Below(prefix string) string {
	if a.open() {
		return ""
	}
	return strings.TrimPrefix(prefix, a.Base)
}

// KeyOf converts a name from the result of LIST, COPY or REMOVE.
func (a *Area) KeyOf(name string) string {
	if strings.Contains(a.Root, "://") {
		_, key := SplitURL(name)
		return key
	}
	return strings.TrimPrefix(name, a.listed)
}

// KeySQL is the key of the file that a row comes from.
func (a *Area) KeySQL() string {
	if a.Table != nil || a.Stage == "~" {
		return "REGEXP_REPLACE(METADATA$FILENAME, '^@[^/]*/', '')"
	}
	return "METADATA$FILENAME"
}

// Names returns the innermost folder that holds all keys, spelled for FROM, and their names below it for FILES.
func (a *Area) Names(keys []string) (location string, names []string) {
	folder := a.Base
	if !a.open() {
		folder = dir(CommonPrefix(keys))
	}
	names = make([]string, len(keys))
	for i, key := range keys {
		names[i] = key[len(folder):]
	}
	return a.Location(folder), names
}

// Reach returns a location and a PATTERN that reach keys. They can also reach
// a file of the same name in a deeper folder, so rows need Among as well.
func (a *Area) Reach(keys []string) (location, pattern string) {
	prefix, pattern := a.Match(keys)
	return a.Location(prefix), session.Literal(pattern)
}

// Match is Reach before it is spelled as SQL.
func (a *Area) Match(keys []string) (prefix, pattern string) {
	_, names := a.Names(keys)
	for i, name := range names {
		names[i] = spelling.Exactly(strings.TrimPrefix(name, "/"))
	}
	prefix, folders := CommonPrefix(keys), "(.*/)?"
	if strings.ContainsAny(prefix, "\n\r\u0085\u2028\u2029") { // A dot matches no line break.
		folders = "([^/]*/)*"
	}
	return prefix, folders + "(" + strings.Join(names, "|") + ")"
}

// Scan returns the FROM item that reads keys with a named format, or with the stage's own if there is none.
func (a *Area) Scan(keys []string, format string) string {
	location, pattern := a.Reach(keys)
	if format != "" {
		format = "FILE_FORMAT => " + session.Literal(format) + ", "
	}
	return fmt.Sprintf("%s (%sPATTERN => %s)", location, format, pattern)
}

// Among is the condition that a row comes from one of keys.
func (a *Area) Among(keys []string) string {
	return a.KeySQL() + " IN (" + session.Literals(keys) + ")"
}

// CommonPrefix returns the whole characters that all keys, of which there must be some, start with.
func CommonPrefix(keys []string) string {
	prefix := keys[0]
	for _, key := range keys[1:] {
		n := 0
		for n < len(prefix) && n < len(key) && prefix[n] == key[n] {
			n++
		}
		prefix = prefix[:n]
	}
	return strings.ToValidUTF8(prefix, "")
}

// RelistSQL lists keys again.
func (a *Area) RelistSQL(keys []string) string {
	location, pattern := a.Reach(keys)
	return "LIST " + location + " PATTERN = " + pattern
}

// Each runs a LIST statement and hands over each file with its key, size, time and tag.
func (a *Area) Each(ctx context.Context, s *session.Session, list string, visit func(File)) error {
	var name, size, tag, modified int
	first := true
	_, err := s.Each(ctx, list, func(r session.Row) error {
		if first {
			name, size, tag, modified, first = r.Index("name"), r.Index("size"), r.Index("md5"), r.Index("last_modified"), false
		}
		when, err := time.Parse("Mon, 2 Jan 2006 15:04:05 MST", r.Text(modified))
		if err != nil {
			return fmt.Errorf("LIST gave %s the unreadable time %q", r.Text(name), r.Text(modified))
		}
		visit(File{Key: a.KeyOf(r.Text(name)), Size: r.Int(size), Tag: r.Text(tag), Modified: when.UTC()})
		return nil
	})
	return err
}
