package cli

import (
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/session/local"
)

// errNoEngine is what a build without cgo says to anything that needs a local database.
var errNoEngine = &session.Error{
	What: "this build of stagelift is for Snowflake only: it has no local engine, which the demo, --local and serve need",
	Next: "use a Snowflake connection with -c NAME; or, with Go and a C compiler, run `go install ./cmd/stagelift` in a clone of the source",
}

// openEngine opens a local database, which is created if it is absent.
func openEngine(file string, o local.Options) (*local.Engine, error) {
	if !hasEngine {
		return nil, errNoEngine
	}
	e, err := local.Open(file, o)
	if err != nil {
		return nil, &session.Error{What: err.Error(), Next: "name another file with --local, or close the program that has this one open", Err: err}
	}
	return e, nil
}

// engine opens a local database once, since only one opener may hold its file.
func (a *app) engine(file string) (*local.Engine, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if e := a.engines[file]; e != nil {
		return e, nil
	}
	e, err := openEngine(file, local.Options{})
	if err != nil {
		return nil, err
	}
	if a.engines == nil {
		a.engines = map[string]*local.Engine{}
	}
	a.engines[file], a.closers = e, append(a.closers, e.Close)
	return e, nil
}
