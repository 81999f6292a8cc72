package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/internal/git/gitfs"
)

// Config asks the git remote, because CircleCI shows a configuration only once
// it has started to run it. It changes no ref of the user's.
func (p *provider) Config(ctx context.Context, branch string) (*Config, error) {
	call, cancel := context.WithTimeout(ctx, 4*p.opts.Timeout)
	defer cancel()
	repo, err := git.Open(call, p.opts.Root)
	if err != nil {
		return nil, fmt.Errorf("%w; start the service in a git clone of %s", ErrNoRemote, p.runner.Project)
	}
	remote, err := p.remote(call, branch)
	if err != nil {
		return nil, err
	}
	commit, err := p.fetch(call, remote, branch)
	source := commit
	if err == nil && p.Name() == "circleci" && p.runner.ConfigBranch != "" {
		source, err = p.fetch(call, remote, p.runner.ConfigBranch)
	}
	if err != nil {
		return nil, err
	}
	files, err := gitfs.Open(ctx, repo.Top, source)
	if err != nil {
		return nil, err
	}
	return &Config{Commit: commit, FS: files, close: files.Close}, nil
}

// remote prefers the one whose address ends as the runner's project does, since
// in a fork's checkout origin is not what the provider builds.
func (p *provider) remote(ctx context.Context, branch string) (string, error) {
	list, err := git.Run(ctx, p.opts.Root, "remote", "-v")
	if err != nil || list == "" {
		return "", fmt.Errorf("%w; run `git remote add origin URL` with the address of %s, and push the branch", ErrNoRemote, p.runner.Project)
	}
	slug := strings.Split(strings.ToLower(p.runner.Project), "/")
	suffix := "/" + strings.Join(slug[len(slug)-2:], "/")
	var names []string
	for line := range strings.Lines(list) {
		name, address, _ := strings.Cut(line, "\t")
		address, _, _ = strings.Cut(strings.ToLower(address), " (")
		if strings.HasSuffix(strings.ReplaceAll(strings.TrimSuffix(strings.TrimRight(address, "/"), ".git"), ":", "/"), suffix) {
			return name, nil
		}
		names = append(names, name)
	}
	upstream, _ := git.Run(ctx, p.opts.Root, "config", "--get", "branch."+branch+".remote") // unset is usual
	for _, name := range []string{upstream, "origin"} {
		if slices.Contains(names, name) {
			return name, nil
		}
	}
	return names[0], nil
}

// fetch returns the tip of a branch on the remote, with its objects at hand.
func (p *provider) fetch(ctx context.Context, remote, branch string) (string, error) {
	run := func(args ...string) (string, error) {
		cmd := git.Command(ctx, p.opts.Root, args...)
		cmd.Env, cmd.WaitDelay = append(cmd.Env, "GIT_TERMINAL_PROMPT=0"), p.opts.Timeout
		return git.Output(cmd)
	}
	ref := "refs/heads/" + branch
	missing := fmt.Errorf("%w: %q is not on %s; push it", ErrNoBranch, branch, remote)
	// CircleCI reads pull/7/head as a pull request, and GitHub refs/... as any ref.
	if _, err := run("check-ref-format", ref); err != nil || strings.HasPrefix(branch, "pull/") || strings.HasPrefix(branch, "refs/") {
		return "", missing
	}
	list, err := run("ls-remote", "--", remote, ref, "refs/tags/"+branch)
	if err != nil {
		return "", p.safe("read the branch", err)
	}
	tips := map[string]string{}
	for line := range strings.Lines(list) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		tips[name] = commit
	}
	commit := tips[ref]
	if commit == "" {
		return "", missing
	}
	if p.Name() == "github" && cmp.Or(tips["refs/tags/"+branch], commit) != commit {
		return "", errors.New("a tag has the name of branch " + branch + ", and GitHub might run either; rename one")
	}
	if _, err = run("cat-file", "-e", commit+"^{commit}"); err != nil {
		_, err = run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--refmap=", "--", remote, ref)
	}
	return commit, p.safe("fetch the branch", err)
}
