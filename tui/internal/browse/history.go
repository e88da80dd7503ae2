package browse

import (
	"strings"

	"github.com/stagelift/stagelift/tui/internal/history"
)

func (s *Screen) askHistory() {
	t := target{within: s.folderAtCursor()}
	if s.place != nil {
		t = s.target(strings.TrimPrefix(t.within, s.here()))
	}
	s.askTable("The history of which table?", "Its loads, by anyone, and those that failed.", "show", t, func(table string) {
		s.app.Awake = true
		history.Open(s.app, table)
	})
}
