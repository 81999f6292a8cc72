package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator"
	"github.com/provedby/provedby/generator/publish"
)

// publisher is one run of the publish command.
type publisher struct {
	*app
	publish.Options
	base, siteURL                string
	remove, comment, failureText bool

	branch *publish.Branch
	// github is set only where the run needs the API.
	github *publish.GitHub
	out    published
}

func newPublish(a *app) *cobra.Command {
	p := &publisher{app: a}
	cmd := &cobra.Command{
		Use:   "publish release | dev | pr N | prune",
		Short: "Build the site, and push it to one channel of the gh-pages branch",
		Long: `Build and check the site, and push it with your own git and credentials: a release
to /, dev to /dev/, and a pull request's preview to /pr/N/. Other channels stay,
and so do others' files, unless the site has one of the same name. Your checkout
is not touched.

prune removes the previews of closed pull requests. It and --comment ask GitHub,
with GITHUB_TOKEN or GH_TOKEN.

A GitHub Pages site is public, even where the repository is private.`,
		Example: `  provedby publish release
  provedby publish dev --report 'test-reports/*.xml' --dry-run
  provedby publish pr 7 --base origin/main --comment
  provedby publish pr 7 --remove
  provedby publish prune`,
		ValidArgs: []string{"release", "dev", "pr", "prune"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("base") && p.base == "" {
				return errors.New("--base is empty; give it a git ref, or leave it out")
			}
			return p.run(cmd.Context(), strings.Join(args, " "))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&p.Remote, "remote", "origin", "the `REMOTE` to push to: a name, URL or path")
	flags.StringVar(&p.Branch, "branch", "gh-pages", "the `BRANCH` that Pages serves")
	flags.BoolVar(&p.DryRun, "dry-run", false, "show what would change, and change nothing")
	flags.BoolVar(&p.remove, "remove", false, "take a preview, or dev, down")
	flags.StringVar(&p.base, "base", "", "show what changed since the git `REF`, on the site and in the comment")
	flags.BoolVar(&p.comment, "comment", false, "keep one comment on the pull request up to date")
	flags.StringVar(&p.siteURL, "site-url", "",
		"the `URL` where the branch is served, for links (default: that of GitHub Pages)")
	addFailureTextFlag(cmd, &p.failureText)
	a.addReportFlag(cmd)
	a.addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("remove", "comment")
	return cmd
}

// channelOf checks the command line, and returns the channel that it names. For prune that is zero.
func (p *publisher) channelOf(target string) (channel publish.Channel, err error) {
	if target != "prune" {
		channel, err = publish.ParseChannel(target)
	}
	switch {
	case err != nil:
	case p.comment && channel.PR == 0:
		err = errors.New("only a pull request takes a comment; write `publish pr N --comment`")
	case p.remove && channel == publish.Release:
		err = errors.New("--remove takes down only a preview or dev; publish another release to replace this one")
	case p.siteURL != "":
		p.siteURL, err = folderURL(p.siteURL)
	}
	return channel, err
}

// folderURL checks the address of --site-url, and ends it with one slash.
func folderURL(address string) (string, error) {
	site, err := url.Parse(address)
	if err != nil || site.Host == "" || site.User != nil || site.Scheme != "https" && site.Scheme != "http" {
		return "", errors.New("--site-url is no public web address; write it as https://host/path, with no credentials")
	}
	return strings.TrimRight(site.String(), "/") + "/", nil
}

func (p *publisher) run(ctx context.Context, target string) (err error) {
	channel, err := p.channelOf(target)
	if err != nil {
		return err
	}
	p.branch, err = publish.Open(ctx, ".", p.Options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.branch.Close()) }()
	if target == "prune" || p.comment && !p.DryRun {
		p.github, err = p.branch.GitHub()
		if err != nil {
			return err
		}
	}
	p.out = published{Channels: []publish.Channel{channel}, Branch: p.Branch, DryRun: p.DryRun}
	switch {
	case target == "prune":
		err = p.prune(ctx)
	case p.remove:
		err = p.notePush(p.branch.Remove(ctx, channel))
	default:
		err = p.publish(ctx, channel)
	}
	if p.out.Result == nil {
		return err
	}
	p.notePublished(&p.out)
	// A push that landed is reported even where its comment failed.
	removal := p.remove || target == "prune"
	return errors.Join(p.show(p.out, func(out printer) { printPublished(out, &p.out, removal) }), err)
}

// notePush keeps the result of a push. It is no failure if the push of a fork's pull request is refused.
func (p *publisher) notePush(result *publish.Result, err error) error {
	origin, _ := publish.ReadEvent()
	if origin == publish.Fork && errors.Is(err, publish.ErrPush) {
		p.out.Result = &publish.Result{}
		p.out.refused = true
		p.out.Skipped = "the preview, since a pull request from a fork or from Dependabot has no write token"
		return nil
	}
	p.out.Result = result
	return err
}

func (p *publisher) publish(ctx context.Context, channel publish.Channel) (err error) {
	work, err := os.MkdirTemp("", "provedby-site-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()
	opts := generator.Options{
		Out: filepath.Join(work, "site"), Tier: channel.Name, PR: channel.PR, FailureText: p.failureText,
	}
	project, built, err := p.loadAndBuild(ctx, p.base, opts)
	if err != nil {
		return err
	}
	if err := p.notePush(p.branch.Publish(ctx, channel, os.DirFS(opts.Out))); err != nil {
		return err
	}
	if p.siteURL == "" {
		p.siteURL = p.branch.SiteURL(ctx, p.github)
	}
	if p.siteURL != "" && !p.out.refused {
		p.out.URL = p.siteURL + channel.Folder()
	}
	if !p.comment {
		return nil
	}
	summary := publish.Summary{Project: project, Change: built.Change, URL: p.out.URL, Tree: built.Tree}
	return p.post(ctx, channel.PR, summary)
}

func (p *publisher) post(ctx context.Context, number int, summary publish.Summary) (err error) {
	origin, head := publish.ReadEvent()
	summary.Tree.Commit = cmp.Or(head, summary.Tree.Commit)
	p.out.Comment = summary.Markdown()
	if p.out.refused {
		return appendJobSummary(p.out.Comment)
	}
	if p.out.URL == "" {
		p.remarkf("warning: the site's address is unknown, so the comment has no links; give it with --site-url")
	}
	if p.DryRun {
		return nil
	}
	p.out.CommentURL, err = p.github.Comment(ctx, number, p.out.Comment)
	// A read-only token is an error only for the repository's own pull requests, whose workflow can grant more.
	if errors.Is(err, publish.ErrReadOnly) && origin != publish.Own {
		p.out.Skipped = fmt.Sprint("the comment, since there is ", err)
		return appendJobSummary(p.out.Comment)
	}
	return err
}

func (p *publisher) prune(ctx context.Context) error {
	previews, err := p.branch.Previews(ctx)
	if err != nil {
		return err
	}
	closed, unknown, err := p.github.Closed(ctx, previews)
	if err != nil {
		return err
	}
	for _, preview := range unknown {
		p.remarkf("warning: GitHub shows no pull request %d, so its preview stays; "+
			"check the token, or run `provedby publish %s --remove`", preview.PR, preview)
	}
	p.out.Channels = closed
	p.out.Result, err = p.branch.Remove(ctx, closed...)
	return err
}
