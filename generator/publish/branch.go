package publish

import (
	"bufio"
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
	// Each lost race is another publisher's win, so this many publishers all land.
	maxAttempts = 100
	// A push that fails while the tip stands still has lost no race. A busy
	// lock or a dropped connection passes soon; a refusal does not.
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
	name    string
	options Options
	// tip is the commit last fetched, or "" where there is no branch; files has its blob IDs by path.
	tip   string
	files map[string]string
	// stored has the blobs that an earlier attempt imported.
	stored map[string]bool
}

// Open prepares to reach the branch as the repository around dir does.
func Open(ctx context.Context, dir string, options Options) (*Branch, error) {
	if _, err := git.Run(ctx, dir, "check-ref-format", "refs/heads/"+options.Branch); err != nil {
		return nil, fmt.Errorf("%q cannot name a branch: %w", options.Branch, err)
	}
	s, err := newScratch(ctx, dir, options.Remote)
	if err != nil {
		return nil, err
	}
	return &Branch{scratch: s, name: options.Branch, options: options, stored: map[string]bool{}}, nil
}

// Close removes the temporary files.
func (b *Branch) Close() error { return b.close() }

// Publish replaces one channel with site.
func (b *Branch) Publish(ctx context.Context, channel Channel, site fs.FS) (*Result, error) {
	files, err := b.readSite(channel, site)
	if err != nil {
		return nil, err
	}
	message := "Publish " + channel.String()
	if b.source.Head != "" {
		message += " from " + b.source.Head
	}
	return b.update(ctx, message, []edit{{channel, files}})
}

// Remove takes down the whole folder of a preview, and what was published in another channel.
func (b *Branch) Remove(ctx context.Context, channels ...Channel) (*Result, error) {
	var edits []edit
	var names []string
	for _, channel := range channels {
		edits, names = append(edits, edit{channel: channel}), append(names, channel.String())
	}
	return b.update(ctx, "Remove "+strings.Join(names, ", "), edits)
}

// Previews lists the previews on the branch by number, whatever published them.
func (b *Branch) Previews(ctx context.Context) ([]Channel, error) {
	if err := b.fetch(ctx); err != nil {
		return nil, err
	}
	var previews []Channel
	for name := range b.files {
		number, _, _ := strings.Cut(strings.TrimPrefix(name, "pr/"), "/")
		if channel, err := ParseChannel("pr " + number); err == nil && channel.holds(name) && !slices.Contains(previews, channel) {
			previews = append(previews, channel)
		}
	}
	slices.SortFunc(previews, func(a, b Channel) int { return a.PR - b.PR })
	return previews, nil
}

// update makes the edits on the branch's tip, and again on the new tip for as
// long as other publishers get there first.
func (b *Branch) update(ctx context.Context, message string, edits []edit) (*Result, error) {
	refusedAt, refusals := "", 0
	attempt := func() (*Result, error) {
		result, err := b.attempt(ctx, message, edits)
		if !errors.Is(err, ErrPush) {
			return result, backoff.Permanent(err)
		}
		if b.tip != refusedAt {
			refusedAt, refusals = b.tip, 0
		}
		if refusals++; refusals == maxRefusals {
			return nil, backoff.Permanent(fmt.Errorf("%w; check that your credentials may write to %s (in GitHub Actions, `contents: write`)", err, b.name))
		}
		return nil, err
	}
	wait := &backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.9, Multiplier: 1.6, MaxInterval: 4 * time.Second}
	return backoff.Retry(ctx, attempt, backoff.WithBackOff(wait), backoff.WithMaxTries(maxAttempts))
}

func (b *Branch) attempt(ctx context.Context, message string, edits []edit) (*Result, error) {
	if err := b.fetch(ctx); err != nil {
		return nil, err
	}
	result := &Result{Changes: []Change{}, Previous: b.tip}
	for _, e := range edits {
		changes, err := b.changes(ctx, e)
		if err != nil {
			return nil, err
		}
		result.Changes = append(result.Changes, changes...)
	}
	if len(result.Changes) == 0 || b.options.DryRun {
		return result, nil
	}
	var err error
	if result.Commit, err = b.commit(ctx, message, result.Changes); err != nil {
		return nil, fmt.Errorf("commit to %s: %w", b.name, err)
	}
	// A thin pack would fetch old content only to describe the new against it.
	if _, err := b.run(ctx, "push", "--quiet", "--no-thin", scratchRemote, result.Commit+":refs/heads/"+b.name); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrPush, err)
	}
	return result, nil
}

// fetch gets the tip's list of files: no history and, where the server can leave it out, no content.
func (b *Branch) fetch(ctx context.Context) error {
	b.tip, b.files = "", map[string]string{}
	_, err := b.run(ctx, "fetch", "--quiet", "--depth=1", "--filter=blob:none", "--no-tags", "--no-recurse-submodules",
		scratchRemote, "+refs/heads/"+b.name+":refs/fetched")
	if err != nil && strings.Contains(strings.ToLower(err.Error()), "couldn't find remote ref") {
		return nil
	} else if err != nil {
		return fmt.Errorf("fetch %s: %w", b.name, err)
	}
	if b.tip, err = b.run(ctx, "rev-parse", "refs/fetched"); err != nil {
		return err
	}
	listing, err := b.run(ctx, "ls-tree", "-r", "-z", b.tip)
	for line := range strings.SplitSeq(listing, "\x00") {
		if head, name, ok := strings.Cut(line, "\t"); ok {
			b.files[name] = head[strings.LastIndexByte(head, ' ')+1:]
		}
	}
	return err
}

// read fetches one file of the tip.
func (b *Branch) read(ctx context.Context, name string) (string, error) {
	text, err := b.run(ctx, "cat-file", "blob", b.files[name])
	if err != nil {
		return "", fmt.Errorf("read %s on %s: %w", name, b.name, err)
	}
	return text, nil
}

var quotePath = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (b *Branch) commit(ctx context.Context, message string, changes []Change) (string, error) {
	committer, err := b.run(ctx, "var", "GIT_COMMITTER_IDENT")
	if err != nil { // CI seldom has an identity
		committer = fmt.Sprintf("provedby <provedby@noreply.invalid> %d +0000", time.Now().Unix())
	}
	return b.fastImport(ctx, func(w *bufio.Writer) error {
		var commit strings.Builder
		fmt.Fprintf(&commit, "reset refs/next\ncommit refs/next\nmark :1\ncommitter %s\ndata %d\n%s\n", committer, len(message)+1, message)
		if b.tip != "" {
			fmt.Fprintf(&commit, "from %s\n", b.tip)
		}
		for _, c := range changes {
			if c.content == nil { // first, as a new file may take the name of an old folder
				fmt.Fprintf(&commit, "D \"%s\"\n", quotePath.Replace(c.Path))
			}
		}
		for _, c := range changes {
			if c.content == nil {
				continue
			}
			fmt.Fprintf(&commit, "M 100644 %s \"%s\"\n", c.content.id, quotePath.Replace(c.Path))
			if !b.stored[c.content.id] {
				b.stored[c.content.id] = true
				_, _ = fmt.Fprintf(w, "blob\ndata %d\n", c.content.size) // the next write has the error too
				if err := c.content.writeTo(w); err != nil {
					return err
				}
			}
		}
		_, err := w.WriteString(commit.String() + "\nget-mark :1\n")
		return err
	})
}
