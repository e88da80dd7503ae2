//go:build cgo && unix

package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stagelift/stagelift/loader/model"
)

// editWith makes the editor one that applies a sed script, and returns the file that holds what it was given.
func (c *console) editWith(t *testing.T, script string) (given string) {
	editor := filepath.Join(t.TempDir(), "my editor")
	c.must(os.WriteFile(editor, []byte("#!/bin/sh\ncp \"$2\" \"$0.given\" && sed \"$1\" \"$0.given\" >\"$2\"\n"), 0o700))
	t.Setenv("VISUAL", "'"+editor+"' '"+script+"'")
	return editor + ".given"
}

func TestAModelComesBackFromTheEditorChecked(t *testing.T) {
	c := start(t, orders)
	c.press("enter", "enter")
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	c.editWith(t, "s/^# Save.*/# only a comment/")
	c.press("E")
	c.sees("unchanged")
	c.press("u")
	c.sees("nothing to undo")

	c.editWith(t, "s/name: ID/name: ORDER_NO/; s/^table:/tabel:/")
	c.press("E")
	c.sees("model.yml, line 3", "tabel", "Edit again")
	c.editWith(t, `s/^tabel:/table:/; s/from: name/expr: "nope({name})"/`)
	c.press("enter")
	c.sees("not accepted", "model.yml, line", "expression")
	c.editWith(t, "s/nope/upper/")
	c.press("enter")
	c.sees("ORDER_NO", "ADA")
	c.press("u")
	c.lacks("ORDER_NO")
	c.sees("Ada")

	c.editWith(t, "s/^table:.*/table: OTHER/")
	c.press("enter", "E")
	c.sees("CREATE TABLE", "OTHER")
	t.Setenv("VISUAL", "")
	t.Setenv("EDITOR", "false")
	c.press("E")
	c.sees("the editor false failed")
	if left, _ := filepath.Glob(filepath.Join(temp, "stagelift-edit*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestTheEditorNeverSeesASecret(t *testing.T) {
	c := start(t, map[string]string{"a.csv": "s\nhush-hush\nother\n"}, func(_ *console, o *Options) {
		o.Model = model.Model{Table: "T", Source: "@LANDING", Columns: []model.Column{{Name: "S"}}, Where: "{s} <> 'hush-hush'", Secrets: []string{"hush-hush"}}
	})
	given := c.editWith(t, "s/^table:.*/table: U/")
	c.press("E", "enter", "enter")
	if text := c.file(given); strings.Contains(text, "hush") {
		t.Error(text)
	}
	c.holds("SELECT s FROM u", "other")
}
