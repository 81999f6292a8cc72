package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/generator"
	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
)

// Job is one run of the publish command.
type Job struct {
	Options
	// Target is a channel, as ParseChannel reads it, or "prune".
	Target string
	// Version is that of a release, or NoVersion. By default, it is the tag at HEAD.
	Version string
	// SiteURL is where the branch is served. By default, that is the address of GitHub Pages.
	SiteURL                      string
	Remove, Comment, FailureText bool

	// Load returns the project and, where there is a base, what changed since. It is
	// called only if the job needs a site.
	Load func(context.Context) (*project.Project, *change.Change, error)
	// Build is generator.Build, with whatever the caller shows of it.
	Build func(context.Context, *project.Project, generator.Options) (*generator.Result, error)
	// Remark tells the user of something that does not stop the job.
	Remark func(format string, args ...any)
}

// Outcome is what a job did, as `publish --json` prints it.
type Outcome struct {
	Channels []Channel `json:"tiers"`
	Branch   string    `json:"branch"`
	DryRun   bool      `json:"dryRun"`
	*Result
	// Latest says that a release with a version is also the one at the top of the branch.
	Latest bool   `json:"latest"`
	URL    string `json:"url"`
	// Comment is the text, and CommentURL where it was posted.
	Comment    string `json:"comment"`
	CommentURL string `json:"commentUrl"`
	// Skipped says what was left undone for lack of a write token, and why.
	Skipped string `json:"skipped"`
	// Refused says that the push itself was skipped.
	Refused bool `json:"-"`
}

const pruneTarget = "prune"

// IsRemoval reports whether the job takes channels down.
func (j Job) IsRemoval() bool { return j.Remove || j.Target == pruneTarget }

// publisher is a job that is under way.
type publisher struct {
	Job
	channel Channel
	branch  *Branch
	// github is set only where the job cannot do without the API.
	github *GitHub
	out    Outcome
}

// Run does the job for the repository around dir. A push that landed has an outcome
// even where there is an error, as when its comment failed.
func (j Job) Run(ctx context.Context, dir string) (_ *Outcome, err error) {
	p := &publisher{Job: j}
	err = p.check()
	if err != nil {
		return nil, err
	}
	p.branch, err = Open(ctx, dir, p.Options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, p.branch.Close()) }()
	if p.Target == pruneTarget || p.Comment && !p.DryRun {
		p.github, err = p.branch.GitHub()
		if err != nil {
			return nil, err
		}
	}
	p.out = Outcome{Channels: []Channel{p.channel}, Branch: p.Branch, DryRun: p.DryRun}
	switch {
	case p.Target == pruneTarget:
		err = p.prune(ctx)
	case p.Remove:
		err = p.notePush(p.branch.Remove(ctx, p.channel))
	default:
		err = p.publish(ctx)
	}
	if p.out.Result == nil {
		return nil, err
	}
	if p.out.Commit != "" {
		p.requestPagesBuild(ctx)
	}
	return &p.out, err
}

// check checks the job's settings, and reads its channel. For prune that stays zero.
func (p *publisher) check() (err error) {
	if p.Target != pruneTarget {
		p.channel, err = ParseChannel(p.Target)
	}
	switch {
	case err != nil:
	case p.Comment && p.channel.PR == 0:
		err = errors.New("only a pull request takes a comment; write `publish pr N --comment`")
	case p.Version != "" && p.channel != Release:
		err = errors.New("only a release takes a version; write `publish release --version V`")
	case p.Remove && p.channel == Release:
		err = errors.New("--remove takes down only a preview or dev; publish another release to replace this one")
	case p.SiteURL != "":
		p.SiteURL, err = folderURL(p.SiteURL)
	}
	return err
}

// folderURL checks the address of --site-url, and ends it with one slash.
func folderURL(address string) (string, error) {
	site, err := url.Parse(address)
	if err != nil || site.Host == "" || site.User != nil || site.Scheme != "https" && site.Scheme != "http" {
		return "", errors.New("--site-url is no public web address; write it as https://host/path, with no credentials")
	}
	return strings.TrimRight(site.String(), "/") + "/", nil
}

// notePush keeps the result of a push. It is no failure if the push of a fork's pull request is refused.
func (p *publisher) notePush(result *Result, err error) error {
	origin, _ := ReadEvent()
	if origin == Fork && errors.Is(err, ErrPush) {
		p.out.Result = &Result{}
		p.out.Refused = true
		p.out.Skipped = "the preview, since a pull request from a fork or from Dependabot has no write token"
		return nil
	}
	p.out.Result = result
	return err
}

func (p *publisher) publish(ctx context.Context) (err error) {
	v, err := p.chooseVersion(ctx)
	if err != nil {
		return err
	}
	loaded, changed, err := p.Load(ctx)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "provedby-site-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()
	opts := generator.Options{
		Out: filepath.Join(work, "site"), Tier: p.channel.Name, PR: p.channel.PR,
		Change: changed, FailureText: p.FailureText,
	}
	if v != nil {
		opts.Release = v.siteRelease()
	}
	built, err := p.Build(ctx, loaded, opts)
	if err != nil {
		return err
	}
	if v != nil {
		r := &release{publisher: p, project: loaded, work: work, kept: opts.Out}
		err = p.notePush(r.push(ctx, *v))
	} else {
		err = p.notePush(p.branch.Publish(ctx, p.channel, os.DirFS(opts.Out)))
	}
	if err != nil {
		return err
	}
	p.out.URL = p.address(ctx)
	if !p.Comment {
		return nil
	}
	return p.post(ctx, Summary{Project: loaded, Change: built.Change, URL: p.out.URL, Tree: built.Tree})
}

// address returns where the site that was pushed will be served, or "".
func (p *publisher) address(ctx context.Context) string {
	top := p.SiteURL
	if top == "" {
		top = p.branch.SiteURL(ctx, p.github)
	}
	switch {
	case top == "" || p.out.Refused:
		return ""
	case p.out.Latest:
		return top
	default:
		return top + p.channel.Folder()
	}
}

func (p *publisher) post(ctx context.Context, summary Summary) (err error) {
	origin, head := ReadEvent()
	summary.Tree.Commit = cmp.Or(head, summary.Tree.Commit)
	p.out.Comment = summary.Markdown()
	if p.out.Refused {
		return nil
	}
	if p.out.URL == "" {
		p.Remark("warning: the site's address is unknown, so the comment has no links; give it with --site-url")
	}
	if p.DryRun {
		return nil
	}
	p.out.CommentURL, err = p.github.Comment(ctx, p.channel.PR, p.out.Comment)
	// A read-only token is an error only for the repository's own pull requests, whose workflow can grant more.
	if errors.Is(err, ErrReadOnly) && origin != Own {
		p.out.Skipped = fmt.Sprint("the comment, since there is ", err)
		return nil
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
		p.Remark("warning: GitHub shows no pull request %d, so its preview stays; "+
			"check the token, or run `provedby publish %s --remove`", preview.PR, preview)
	}
	p.out.Channels = closed
	p.out.Result, err = p.branch.Remove(ctx, closed...)
	return err
}
