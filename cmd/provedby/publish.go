package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/publish"
)

func newPublish(a *app) *cobra.Command {
	job := publish.Job{Build: a.build, Remark: a.remarkf}
	var base string
	cmd := &cobra.Command{
		Use:   "publish release | dev | pr N | prune",
		Short: "Build the site, and push it to one channel of the gh-pages branch",
		Long: `Build and check the site, and push it with your own git and credentials: a release
to /, dev to /dev/, and a pull request's preview to /pr/N/. Other channels stay,
and so do others' files, unless the site has one of the same name. Your checkout
is not touched.

A release with a version, by default the tag at HEAD, is kept at /v/VERSION/ and
listed at /v/. It replaces / only if its version is the highest.

prune removes the previews of closed pull requests. It and --comment ask GitHub,
with GITHUB_TOKEN or GH_TOKEN.

A GitHub Pages site is public, even where the repository is private.`,
		Example: `  provedby publish release
  provedby publish release --version 1.9.1
  provedby publish dev --report 'test-reports/*.xml' --dry-run
  provedby publish pr 7 --base origin/main --comment
  provedby publish pr 7 --remove
  provedby publish prune`,
		ValidArgs: []string{"release", "dev", "pr", "prune"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("base") && base == "" {
				return errors.New("--base is empty; give it a git ref, or leave it out")
			}
			if cmd.Flags().Changed("version") && job.Version == "" {
				return errors.New("--version is empty; give it a version or none, or leave it out")
			}
			job.Target = strings.Join(args, " ")
			return a.publish(cmd.Context(), job, base)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&job.Remote, "remote", "origin", "the `REMOTE` to push to: a name, URL or path")
	flags.StringVar(&job.Branch, "branch", "gh-pages", "the `BRANCH` that Pages serves")
	flags.StringVar(&job.Version, "version", "", "a release's `VERSION`, or none (default: the tag at HEAD)")
	flags.BoolVar(&job.DryRun, "dry-run", false, "show what would change, and change nothing")
	flags.BoolVar(&job.Remove, "remove", false, "take a preview, or dev, down")
	flags.StringVar(&base, "base", "", "show what changed since the git `REF`, on the site and in the comment")
	flags.BoolVar(&job.Comment, "comment", false, "keep one comment on the pull request up to date")
	flags.StringVar(&job.SiteURL, "site-url", "",
		"the `URL` where the branch is served, for links (default: that of GitHub Pages)")
	addFailureTextFlag(cmd, &job.FailureText)
	a.addReportFlag(cmd)
	a.addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("remove", "comment")
	return cmd
}

// publish runs a job, and shows its outcome. With a git ref, the site shows what changed since.
func (a *app) publish(ctx context.Context, job publish.Job, ref string) error {
	closeBase := func() {}
	defer func() { closeBase() }()
	job.Load = func(ctx context.Context) (p *project.Project, changed *change.Change, err error) {
		p, changed, closeBase, err = a.loadChange(ctx, ref)
		return p, changed, err
	}
	outcome, err := job.Run(ctx, ".")
	if outcome == nil {
		return err
	}
	if outcome.Skipped != "" && outcome.Comment != "" {
		err = errors.Join(err, appendJobSummary(outcome.Comment))
	}
	a.notePublished(outcome)
	return errors.Join(a.show(outcome, func(out printer) { printPublished(out, outcome, job.IsRemoval()) }), err)
}
