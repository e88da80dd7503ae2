package browse

import (
	"strings"

	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/tui/internal/app"
)

// GoTo goes back to Browse and opens a source there.
func GoTo(a *app.App, source string) {
	a.Home()
	if s, ok := a.Top().(*Screen); ok {
		s.start(model.Model{Source: source})
		s.remember(source)
	}
}

// remember notes a place that the user has worked on, spelled so that it means the same from any schema or folder.
func (s *Screen) remember(source string) {
	if source == "" || s.base.Mask(source) != source {
		return
	}
	if stage, below, _ := strings.Cut(source, "/"); strings.HasPrefix(stage, "@") {
		source = s.inFull(stage) + "/" + below
	} else if !strings.Contains(source, "://") && !strings.HasPrefix(source, "/") && source != "-" {
		source = diskPath(source)
	}
	s.app.RememberPlace(source)
}
