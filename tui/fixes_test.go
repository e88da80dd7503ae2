//go:build cgo

package tui

import "testing"

func TestAFixSaysWhatItSetsAndThatItWasApplied(t *testing.T) {
	c := unpriced(t)
	c.press("c")
	c.sees("→ mend the value  ", "load PRICE as text (changes the table's column)", "skip all bad files (sets on_error: skip-file)")
	c.press("1")
	c.sees(`Applied: treat "tbd" as NULL.`)
}

func TestErrorsOpensTheEditor(t *testing.T) {
	t.Setenv("VISUAL", "true")
	c := unpriced(t)
	c.press("c", "E")
	c.sees("The model is unchanged")
}
