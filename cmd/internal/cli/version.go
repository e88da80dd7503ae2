package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// version is set by a release build.
var version string

// buildVersion is the release's version, else the one that Go took from the module or the
// commit, else "devel", as for `go run`.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return cmp.Or(version, "devel")
}

// versionLine is what a bug report needs to know of this binary.
func versionLine() string {
	engine := "with the local engine"
	if !hasEngine {
		engine = "Snowflake only, no local engine"
	}
	return fmt.Sprintf("%s (%s/%s, %s, %s)", buildVersion(), runtime.GOOS, runtime.GOARCH, runtime.Version(), engine)
}
