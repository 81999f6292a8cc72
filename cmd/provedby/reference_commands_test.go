package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const commandsHead = `---
# Generated from the commands' help by cmd/provedby/reference_commands_test.go.
title: Commands
description: Every command and its flags.
weight: 30
---

This page is the text of ` + "`provedby help COMMAND`" + `.
[Output and exit codes](output.md) says what the commands have in common.
`

func TestTheReferenceListsTheCommands(t *testing.T) {
	t.Attr("requirement", "PB-SITE-029")
	root := newRoot(&app{})
	shared := sharedFlags(root)
	page := commandsHead
	page += "\n## Flags of every command\n" + describeFlags(root.PersistentFlags(), &pflag.FlagSet{})
	page += "\n## Flags of several commands\n" + describeFlags(shared, &pflag.FlagSet{})
	for _, group := range root.Groups() {
		page += "\n## " + strings.TrimSuffix(group.Title, ":") + "\n"
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				page += describeCommand(cmd, shared)
			}
		}
	}
	for _, cmd := range root.Commands() {
		if cmd.GroupID == "" {
			t.Errorf("%s is in no group, so the page lacks it", cmd.Name())
		}
	}
	comparePage(t, "content/reference/commands.md", page)
}

// sharedFlags returns the flags that three commands or more describe in the same words.
func sharedFlags(root *cobra.Command) *pflag.FlagSet {
	shared := &pflag.FlagSet{}
	uses := map[string]int{}
	for _, cmd := range root.Commands() {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			uses[flag.Name+flag.Usage]++
			if uses[flag.Name+flag.Usage] == 3 && shared.Lookup(flag.Name) == nil {
				shared.AddFlag(flag)
			}
		})
	}
	return shared
}

func describeCommand(cmd *cobra.Command, shared *pflag.FlagSet) string {
	text := fmt.Sprintf("\n### %s\n\n`provedby %s`\n", cmd.Name(), cmd.Use)
	for paragraph := range strings.SplitSeq(cmd.Long, "\n\n") {
		if strings.HasPrefix(paragraph, " ") {
			text += "\n```text\n" + paragraph + "\n```\n"
		} else {
			text += "\n" + markCode(paragraph) + "\n"
		}
	}
	examples := strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")
	return text + describeFlags(cmd.LocalFlags(), shared) + "\n```sh" + examples + "\n```\n"
}

// describeFlags lists flags with their help, and only names those that are shared.
func describeFlags(flags, shared *pflag.FlagSet) string {
	var list string
	var named []string
	flags.VisitAll(func(flag *pflag.Flag) {
		common := shared.Lookup(flag.Name)
		if common != nil && common.Usage == flag.Usage {
			named = append(named, "`--"+flag.Name+"`")
		} else if !flag.Hidden {
			list += describeFlag(flag)
		}
	})
	if len(named) > 0 {
		list += "- [Shared](#flags-of-several-commands): " + strings.Join(named, ", ") + ".\n"
	}
	if list == "" {
		return ""
	}
	return "\n" + list
}

func describeFlag(flag *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(flag)
	name := strings.TrimSpace("--" + flag.Name + " " + value)
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand + ", " + name
	}
	usage = markCode(usage)
	if flag.Value.Type() == "string" && flag.DefValue != "" {
		usage += " (default: `" + flag.DefValue + "`)"
	}
	return fmt.Sprintf("- `%s`: %s.\n", name, usage)
}

// looksLikeCode matches what Markdown would change in plain text: a flag, or a word with <, {, _ or $ in it.
var looksLikeCode = regexp.MustCompile(`--[a-z][\w=-]*|[\w./-]*[<{_$][\w./<>{}-]*[\w>}]`)

func markCode(text string) string {
	return looksLikeCode.ReplaceAllString(text, "`$0`")
}
