package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/audit"
	"github.com/provedby/provedby/generator/read/registry"
)

func newSchema(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "schema [registry|model]",
		Short: "Print the JSON Schema of the registry, or of the exported model",
		Long: `Print the JSON Schema of the registry, with which an editor completes and checks
its keys. A YAML registry names the file in its first line:

  # yaml-language-server: $schema=provedby.schema.json

With "model", print the schema of what "export json" writes.`,
		Example:   "  provedby schema > provedby.schema.json",
		ValidArgs: []string{"registry", "model"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, args []string) error {
			generate := registry.Schema
			if slices.Contains(args, "model") {
				generate = audit.Schema
			}
			schema, err := generate()
			if err == nil {
				_, err = a.stdout.Write(schema)
			}
			return err
		},
	}
}
