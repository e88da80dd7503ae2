package cli

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/session"
)

// These connections need no setting up: the local engine on a file under the home folder, and on the demo's.
const localName, demoName = "local", "demo"

func homeDatabase() string { return filepath.Join(home(), "local.db") }

// target is where a connection leads.
type target struct {
	settings session.Settings
	// file is the local database, and empty for Snowflake.
	file string
	demo bool
}

func (a *app) target(name string) (t target, err error) {
	g := &a.global
	if name == "" && g.local != "" && g.connection != "" {
		return t, usage("--local and --connection each name a place to load into", "give one of them")
	}
	flagged := name == ""
	if flagged && g.wantsDBT() && (g.local != "" || g.connection != "" && !strings.HasPrefix(g.connection, dbtPrefix)) {
		return t, usage("--profile, --target and --profiles-dir choose a dbt target, and so cannot go with --local or another connection", "give one of them")
	}
	switch name = cmp.Or(name, g.connection); {
	case name == "" && g.local != "":
		t.file = g.local
	case name == localName && !hasConnection(localName):
		t.file = homeDatabase()
	case name == demoName && !hasConnection(demoName):
		t.file, t.demo = demoPath("demo.db"), true
	default:
		t.settings, err = g.settings(name)
	}
	if t.file != "" {
		t.settings = session.Settings{Name: localName, Account: "local", User: "local", Password: "-", Host: "localhost"}
		t.file, err = filepath.Abs(t.file)
	}
	if !flagged && a.signedIn.Load() { // The flags were meant for the first connection.
		return t, err
	}
	s := &t.settings
	s.Passcode = cmp.Or(g.passcode, s.Passcode)
	s.Database, s.Schema = cmp.Or(g.database, s.Database), cmp.Or(g.schema, s.Schema)
	s.Warehouse, s.Role = cmp.Or(g.warehouse, s.Warehouse), cmp.Or(g.role, s.Role)
	return t, err
}

// connectionNames lists what -c can name.
func connectionNames() []string {
	names, _ := session.ConnectionNames() // Signing in reports a broken file.
	for _, name := range []string{localName, demoName} {
		if hasEngine && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func hasConnection(name string) bool {
	_, err := session.LoadSettings(name)
	return err == nil
}

// dbtPrefix starts a connection's name that means dbt:PROFILE[.TARGET].
const dbtPrefix = "dbt:"

func (g *globalFlags) wantsDBT() bool { return g.dbt != session.DBTTarget{} }

// settings reads a Snowflake connection or a dbt target; the empty name is the default.
func (g *globalFlags) settings(name string) (session.Settings, error) {
	dbt := g.dbt
	dbt.Near = filepath.Dir(g.sqlModel)
	if rest, ok := strings.CutPrefix(name, dbtPrefix); ok {
		profile, target, _ := strings.Cut(rest, ".")
		dbt.Profile, dbt.Target = cmp.Or(profile, dbt.Profile), cmp.Or(target, dbt.Target)
		return session.LoadDBTSettings(dbt)
	}
	if name == "" && g.wantsDBT() {
		return session.LoadDBTSettings(dbt)
	}
	s, err := session.LoadSettings(name)
	if g.sqlModel != "" && errors.Is(err, session.ErrNoConnection) {
		if s, err := session.LoadDBTSettings(dbt); !errors.Is(err, session.ErrNoConnection) {
			return s, err
		}
	}
	return s, err
}
