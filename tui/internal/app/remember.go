package app

import (
	"regexp"
	"strings"

	"github.com/stagelift/stagelift/tui/internal/memory"
)

// connection tells apart connections of one name, such as those from the environment.
func (a *App) connection() string {
	s := a.Loader.Session()
	return s.Name() + "@" + s.Place().Account
}

// Recent returns what was used on this connection.
func (a *App) Recent() memory.Recent { return a.Memory.On(a.connection()) }

// RememberModel notes a model's file.
func (a *App) RememberModel(path string) { a.Memory.AddModel(a.connection(), path) }

var (
	// signature is a query string, such as a SAS token. A lone question mark is a glob's.
	signature = regexp.MustCompile(`(?s)\?[^/]*=.*`)
	password  = regexp.MustCompile(`://[^/]*@`)
)

// RememberPlace notes a source, without the parts of a URL that hold credentials.
// One that holds any other known secret is not noted.
func (a *App) RememberPlace(source string) {
	source = password.ReplaceAllString(signature.ReplaceAllString(source, ""), "://")
	if source != "" && strings.TrimSuffix(source, "/") != "-" && a.Loader.Session().Mask(source) == source {
		a.Memory.AddPlace(a.connection(), source)
	}
}
