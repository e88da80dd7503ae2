//go:build cgo

package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// programs are put on the PATH of the tests.
var programs = map[string]func(){"stagelift": func() { os.Exit(Main()) }}

func TestMain(m *testing.M) {
	_ = os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
	_ = os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	testscript.Main(m, programs)
}

// TestScripts runs the files in testdata. Beside testscript's own commands, `exits N ARGS` runs stagelift and wants that exit code.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("STAGELIFT_HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("SNOWFLAKE_HOME", filepath.Join(env.WorkDir, "snowflake"))
			env.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
			env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				err := ts.Exec("stagelift", args[1:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); ok {
					code = exit.ExitCode()
				} else {
					ts.Check(err)
				}
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, want %s", code, args[0])
				}
			},
		},
	})
}
