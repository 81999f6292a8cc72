package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/provedby/provedby/internal/git"
)

// ErrPush is the cause of an error where the remote did not take the commit.
var ErrPush = errors.New("the push failed")

const (
	// maxAttempts is also how many publishers can push at once, since one of them wins each race.
	maxAttempts = 100
	// maxRefusals is how often a push may fail while nobody else pushes. A busy lock
	// or a dropped connection passes in that time, and a missing permission does not.
	maxRefusals = 4
)

// Options say where and how to publish.
type Options struct {
	// Remote is the name, URL or path of the remote.
	Remote string
	// Branch is the branch that Pages serves.
	Branch string
	// DryRun works out the changes, and pushes nothing.
	DryRun bool
}

// Result says what happened to the branch.
type Result struct {
	// Commit is the commit that was pushed, if any was.
	Commit  string   `json:"commit"`
	Changes []Change `json:"changes"`
	// Previous is the tip that the changes were made on, which has all that they replace.
	Previous string `json:"previous"`
}

// Branch is the remote branch that holds the channels.
type Branch struct {
	*scratch
	options Options
	// tip is the commit last fetched, or "" where there is no branch.
	tip string
	// files has the tip's blob IDs by path.
	files map[string]string
	// stored has the blobs that an earlier attempt imported.
	stored map[string]bool
}

// Open prepares to reach the branch, with the access that the repository around dir has.
// The caller closes it.
func Open(ctx context.Context, dir string, options Options) (*Branch, error) {
	if err := git.CheckBranchName(ctx, dir, options.Branch); err != nil {
		return nil, fmt.Errorf("%q cannot name a branch: %w", options.Branch, err)
	}
	s, err := newScratch(ctx, dir, options.Remote)
	if err != nil {
		return nil, err
	}
	return &Branch{scratch: s, options: options, stored: map[string]bool{}}, nil
}

// Publish replaces one channel with site.
func (b *Branch) Publish(ctx context.Context, channel Channel, site fs.FS) (*Result, error) {
	files, err := b.readSite(channel, site)
	if err != nil {
		return nil, err
	}
	return b.update(ctx, b.message(channel), always(edit{channel, files}))
}

// message is that of the commit which publishes a channel.
func (b *Branch) message(channel Channel) string {
	if b.source.Head == "" {
		return "Publish " + channel.String()
	}
	return "Publish " + channel.String() + " from " + b.source.Head
}

// Remove takes channels down. A preview loses its whole folder, and dev only what provedby published there.
func (b *Branch) Remove(ctx context.Context, channels ...Channel) (*Result, error) {
	var edits []edit
	var names []string
	for _, channel := range channels {
		edits = append(edits, edit{channel: channel})
		names = append(names, channel.String())
	}
	return b.update(ctx, "Remove "+strings.Join(names, ", "), always(edits...))
}

// Previews lists the previews on the branch by number, whatever published them.
func (b *Branch) Previews(ctx context.Context) ([]Channel, error) {
	if err := b.fetch(ctx); err != nil {
		return nil, err
	}
	var previews []Channel
	for name := range b.files {
		number, _, _ := strings.Cut(strings.TrimPrefix(name, "pr/"), "/")
		channel, err := ParseChannel("pr " + number)
		if err == nil && channel.holds(name) && !slices.Contains(previews, channel) {
			previews = append(previews, channel)
		}
	}
	slices.SortFunc(previews, func(a, b Channel) int { return a.PR - b.PR })
	return previews, nil
}

// update makes the edits on the branch's tip, and again on the new tip for as
// long as other publishers get there first.
func (b *Branch) update(ctx context.Context, message string, plan editPlan) (*Result, error) {
	var refusedAt string
	var refusals int
	attempt := func() (*Result, error) {
		result, err := b.attempt(ctx, message, plan)
		if !errors.Is(err, ErrPush) {
			return result, backoff.Permanent(err)
		}
		if b.tip != refusedAt {
			refusedAt = b.tip
			refusals = 0
		}
		refusals++
		if refusals == maxRefusals {
			return nil, backoff.Permanent(fmt.Errorf(
				"%w; check that your credentials may write to %s (in GitHub Actions, `contents: write`)",
				err, b.options.Branch))
		}
		return nil, err
	}
	wait := &backoff.ExponentialBackOff{
		InitialInterval:     100 * time.Millisecond,
		RandomizationFactor: 0.9,
		Multiplier:          1.6,
		MaxInterval:         4 * time.Second,
	}
	return backoff.Retry(ctx, attempt, backoff.WithBackOff(wait), backoff.WithMaxTries(maxAttempts))
}

func (b *Branch) attempt(ctx context.Context, message string, plan editPlan) (*Result, error) {
	if err := b.fetch(ctx); err != nil {
		return nil, err
	}
	changes, err := b.allChanges(ctx, plan)
	if err != nil {
		return nil, err
	}
	result := &Result{Changes: changes, Previous: b.tip}
	if len(result.Changes) == 0 || b.options.DryRun {
		return result, nil
	}
	commit, err := b.commit(ctx, message, result.Changes)
	if err != nil {
		return nil, fmt.Errorf("commit to %s: %w", b.options.Branch, err)
	}
	// A thin pack would fetch old content only to describe the new against it.
	_, err = b.run(ctx, "push", "--quiet", "--no-thin", scratchRemote, commit+":refs/heads/"+b.options.Branch)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrPush, err)
	}
	result.Commit = commit
	return result, nil
}

// fetch gets the tip's list of files: no history and, where the server can leave it out, no content.
func (b *Branch) fetch(ctx context.Context) error {
	b.tip = ""
	b.files = map[string]string{}
	_, err := b.run(ctx, "fetch", "--quiet", "--depth=1", "--filter=blob:none", "--no-tags", "--no-recurse-submodules",
		scratchRemote, "+refs/heads/"+b.options.Branch+":refs/fetched")
	if err != nil && strings.Contains(strings.ToLower(err.Error()), "couldn't find remote ref") {
		return nil
	}
	if err != nil {
		return fmt.Errorf("fetch %s: %w", b.options.Branch, err)
	}
	b.tip, err = b.run(ctx, "rev-parse", "refs/fetched")
	if err != nil {
		return err
	}
	listing, err := b.run(ctx, "ls-tree", "-r", "-z", b.tip)
	for _, entry := range git.Entries(listing) {
		b.files[entry.Name] = entry.Fields[2] // mode, type, ID
	}
	return err
}

// read fetches one file of the tip.
func (b *Branch) read(ctx context.Context, name string) (string, error) {
	text, err := b.run(ctx, "cat-file", "blob", b.files[name])
	if err != nil {
		return "", fmt.Errorf("read %s on %s: %w", name, b.options.Branch, err)
	}
	return text, nil
}
