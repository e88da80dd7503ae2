//go:build unix

package terminal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCopyInEachKindOfTerminal(t *testing.T) {
	const plain = "\x1b]52;c;aGk=\a"
	t.Setenv("PATH", t.TempDir()) // There is no tmux to call.
	for _, c := range []struct{ term, tmux, sty, want string }{
		{"xterm", "", "", plain},
		{"tmux-256color", "", "", plain + "\x1bPtmux;\x1b" + plain + "\x1b\\"},
		{"screen", "set", "", plain + "\x1bPtmux;\x1b" + plain + "\x1b\\"},
		{"screen", "", "set", "\x1bP" + plain + "\x1b\\"},
	} {
		t.Setenv("TERM", c.term)
		t.Setenv("TMUX", c.tmux)
		t.Setenv("STY", c.sty)
		var out strings.Builder
		if err := Copy(t.Context(), &out, "hi"); err != nil || out.String() != c.want {
			t.Errorf("%+v: wrote %q (%v)", c, out.String(), err)
		}
	}
}

func TestCopyHandsTheTextToTmux(t *testing.T) {
	tmux := filepath.Join(t.TempDir(), "tmux")
	if err := os.WriteFile(tmux, []byte("#!/bin/sh\nread -r text\necho \"$* $text\" >\"$0.got\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(tmux))
	t.Setenv("TMUX", "set")
	var out strings.Builder
	err := Copy(t.Context(), &out, "hi")
	if got, _ := os.ReadFile(tmux + ".got"); err != nil || string(got) != "load-buffer -w - hi\n" || out.Len() > 0 {
		t.Errorf("tmux got %q, the terminal %q (%v)", got, out.String(), err)
	}
}
