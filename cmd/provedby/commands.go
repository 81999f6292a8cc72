package main

import "github.com/spf13/cobra"

// addCommands adds every command to root. The help lists them as they stand here, by job.
func (a *app) addCommands(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	group := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = id
			root.AddCommand(cmd)
		}
	}
	group("setup", "Set up a project:", newInit(a), newSchema(a))
	group("see", "See what is proved:", newStatus(a), newReport(a), newDiff(a))
	group("link", "Link tests to requirements:", newSuggest(a), newLink(a))
	group("store", "Store results and requirements:", newEvidence(a), newRequirements(a), newCoverage(a))
	group("gate", "Test and gate a change:", newPlan(a), newCheck(a), newAccept(a))
	group("site", "Make the site:", newBuild(a), newPreview(a), newPublish(a))
	group("audit", "Prepare for an audit:", newExport(a), newVerify(a))
	group("service", "Serve agents and the dashboard:", newServe(a), newMCP(a), newIngest(a))
}
