package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/internal/git/gitfs"
)

// Config is the repository as the provider will read it.
type Config struct {
	// Commit is the tip of the branch under test, on the remote.
	Commit string
	// FS is for policy.Resolve.
	FS *gitfs.FS
}

// Close releases the files.
func (c *Config) Close() error { return c.FS.Close() }

// Config returns the files from which the provider will read its configuration for
// a branch. The caller closes it.
//
// It asks the git remote, because CircleCI shows a configuration only once it has
// started to run it. It changes no ref of the user's.
func (p *Provider) Config(ctx context.Context, branch string) (*Config, error) {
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
	return &Config{commit, files}, nil
}

// remote names the git remote that the provider builds. It prefers one whose address
// ends in the runner's project, since the origin of a fork's checkout is the fork.
func (p *Provider) remote(ctx context.Context, branch string) (string, error) {
	list, err := git.Run(ctx, p.opts.Root, "remote", "-v")
	if err != nil || list == "" {
		return "", fmt.Errorf("%w; run `git remote add origin URL` with the address of %s, and push the branch",
			ErrNoRemote, p.runner.Project)
	}
	// CircleCI's project has a host's name before the owner.
	folder, repo := path.Split(strings.ToLower(p.runner.Project))
	suffix := "/" + path.Base(folder) + "/" + repo
	var names []string
	for line := range strings.Lines(list) {
		name, address, _ := strings.Cut(line, "\t")
		address, _, _ = strings.Cut(strings.ToLower(address), " (")
		address = strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")
		if strings.HasSuffix(strings.ReplaceAll(address, ":", "/"), suffix) {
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

// fetch returns the tip of a branch on the remote, and fetches it if the clone lacks it.
func (p *Provider) fetch(ctx context.Context, remote, branch string) (string, error) {
	run := func(args ...string) (string, error) {
		cmd := git.Command(ctx, p.opts.Root, args...)
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0")
		cmd.WaitDelay = p.opts.Timeout
		return git.Output(cmd)
	}
	ref := "refs/heads/" + branch
	missing := fmt.Errorf("%w: %q is not on %s; push it", ErrNoBranch, branch, remote)
	// CircleCI reads pull/7/head as a pull request, and GitHub refs/... as any ref.
	misread := strings.HasPrefix(branch, "pull/") || strings.HasPrefix(branch, "refs/")
	if misread || git.CheckBranchName(ctx, p.opts.Root, branch) != nil {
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
	_, err = run("cat-file", "-e", commit+"^{commit}")
	if err != nil {
		_, err = run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc",
			"--refmap=", "--", remote, ref)
	}
	return commit, p.safe("fetch the branch", err)
}
