package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stagelift/stagelift/loader/model"
)

func (a *app) jsonSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "json-schema", Short: "Print the JSON Schema of the model file, for an editor", Args: cobra.NoArgs,
		Long: `Print the JSON Schema of the model file. An editor with a YAML language server
completes and checks a model that starts with this line:

    # yaml-language-server: $schema=model.schema.json`,
		Example: "  stagelift json-schema > model.schema.json",
		RunE: a.run(func(context.Context, *cobra.Command, []string) error {
			return a.print([]byte(model.Schema()))
		}),
	}
}
