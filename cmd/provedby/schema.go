package main

import (
	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/registry"
)

var _ = register(newSchema)

func newSchema(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of the registry",
		Long: `Print the JSON Schema of the registry, with which an editor completes and checks
its keys. A YAML registry names the file in its first line:

  # yaml-language-server: $schema=provedby.schema.json`,
		Example: "  provedby schema > provedby.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			schema, err := registry.Schema()
			if err == nil {
				_, err = a.stdout.Write(schema)
			}
			return err
		},
	}
}
