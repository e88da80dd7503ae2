package cli

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/rivo/uniseg"
	"github.com/spf13/pflag"
)

func TestEveryCommandHasHelp(t *testing.T) {
	root := new(app).rootCommand()
	help, _, _ := root.Find([]string{"help"})
	for _, cmd := range append(allCommands(root), help) {
		var out strings.Builder
		root.SetOut(&out)
		if err := cmd.Help(); err != nil {
			t.Fatal(err)
		}
		name, text := cmd.CommandPath(), out.String()
		if cmd.Long == "" || !strings.Contains(cmd.Example, name) || !strings.Contains(text, cmd.Example) {
			t.Errorf("%s: its help needs a description, and an example of the command:\n%s", name, text)
		}
		if cmd.Parent() == root && cmd != help && cmd.GroupID == "" {
			t.Errorf("%s is in no group", name)
		}
		for line := range strings.SplitSeq(text, "\n") {
			if uniseg.StringWidth(line) > helpWidth {
				t.Errorf("%s: a line of help is wider than %d: %s", name, helpWidth, line)
			}
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden && f.Name != "help" && cmd.InheritedFlags().Lookup(f.Name) == nil && !strings.Contains(text, "--"+f.Name+" ") {
				t.Errorf("%s: its help lacks --%s", name, f.Name)
			}
		})
	}
}

func TestReferencesCoverEveryCommand(t *testing.T) {
	page, err := os.ReadFile("../../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	root := new(app).rootCommand()
	man := strings.ReplaceAll(string(md2man.Render(manual(root))), `\-`, "-")
	for _, cmd := range allCommands(root) {
		if name := cmd.CommandPath(); cmd != root && !strings.Contains(man, ".SS "+name) || !bytes.Contains(page, []byte("| `"+strings.TrimPrefix(name, "stagelift "))) {
			t.Errorf("the man page or docs/commands.md lacks %s", name)
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if !strings.Contains(man, `\fB--`+f.Name+`\fP`) {
				t.Errorf("the man page lacks --%s of %s", f.Name, cmd.CommandPath())
			}
		})
	}
	root.PersistentFlags().VisitAll(func(f *pflag.Flag) {
		if !bytes.Contains(page, []byte("`--"+f.Name)) {
			t.Errorf("docs/commands.md lacks --%s", f.Name)
		}
	})
}
