package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func (a *app) manCommand() *cobra.Command {
	return &cobra.Command{
		Use: "man", Short: "Print the man page", Args: cobra.NoArgs,
		Long: "Print the man page, which covers every command, in the roff format of man(1).",
		Example: `  mkdir -p ~/.local/share/man/man1
  stagelift man > ~/.local/share/man/man1/stagelift.1`,
		RunE: a.run(func(_ context.Context, cmd *cobra.Command, _ []string) error {
			return a.print(md2man.Render(manual(cmd.Root())))
		}),
	}
}

// literal keeps Markdown from acting on help text.
var literal = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "<", `\<`, "~", `\~`, "|", `\|`).Replace

// manual writes the help of every command as one page of Markdown. A section of flags that
// several commands have is given once.
func manual(root *cobra.Command) []byte {
	var page bytes.Buffer
	fmt.Fprintf(&page, "# STAGELIFT 1 \"\" \"stagelift %s\" \"User Commands\"\n\n# NAME\n\nstagelift - %s\n\n", buildVersion(), root.Short)
	fmt.Fprintf(&page, "# SYNOPSIS\n\n**%s**\n\n**%s**\n\n", literal(root.UseLine()), literal("stagelift COMMAND [flags]"))
	var common []flagSection
	for _, cmd := range allCommands(root) {
		if cmd == root {
			page.WriteString("# DESCRIPTION\n\n")
		} else {
			fmt.Fprintf(&page, "### %s\n\n", literal(strings.TrimSuffix(cmd.UseLine(), " [flags]")))
		}
		fmt.Fprintf(&page, "%s\n\n```\n%s\n```\n\n", literal(strings.TrimSuffix(strings.TrimSuffix(cmd.Long, runHelp), sourceHelp)), cmd.Example)
		var others []string
		for _, s := range flagSections(cmd) {
			if s.title == ownFlags {
				writeManFlags(&page, s)
				continue
			}
			if !slices.ContainsFunc(common, func(c flagSection) bool { return c.title == s.title }) {
				common = append(common, s)
			}
			others = append(others, strings.ToUpper(s.title))
		}
		if len(others) > 0 {
			fmt.Fprintf(&page, "More flags: %s.\n\n", strings.Join(others, ", "))
		}
		if cmd == root {
			fmt.Fprintf(&page, "# COMMANDS%s\n\n", literal(runHelp))
		}
	}
	for _, s := range common {
		fmt.Fprintf(&page, "# %s\n\n", strings.ToUpper(s.title))
		writeManFlags(&page, s)
	}
	page.WriteString(manualEnd)
	return page.Bytes()
}

func writeManFlags(w io.Writer, s flagSection) {
	for _, flag := range s.flags {
		if flag.Shorthand != "" {
			fmt.Fprintf(w, "**-%s**, ", flag.Shorthand)
		}
		value, help := pflag.UnquoteUsage(flag)
		if value != "" {
			value = " *" + value + "*"
		}
		if !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
			help += " (default " + flag.DefValue + ")"
		}
		fmt.Fprintf(w, "**--%s**%s\n: %s\n\n", flag.Name, value, literal(help))
	}
}

const manualEnd = `# ENVIRONMENT

**STAGELIFT\_HOME**
: The folder for journals, work files and the demo; \~/.stagelift by default.

**SNOWFLAKE\_HOME**
: The folder of connections.toml; \~/.snowflake by default.

**SNOWFLAKE\_DEFAULT\_CONNECTION\_NAME**
: The connection when -c names none.

**STAGELIFT\_THEME**, **NO\_COLOR**
: Colours for a light or a dark background; no colours.

# SEE ALSO

The docs folder of the source or the release archive, which lists the other variables in commands.md.
`
