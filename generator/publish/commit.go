package publish

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/internal/parallel"
)

// commit makes a commit of the changes on the tip, and returns its ID. It uses
// fast-import which, unlike `git add`, applies no ignore rule, attribute, filter
// or line-ending setting.
func (b *Branch) commit(ctx context.Context, message string, changes []Change) (string, error) {
	committer, err := b.run(ctx, "var", "GIT_COMMITTER_IDENT")
	if err != nil { // CI seldom has an identity
		committer = fmt.Sprintf("provedby <provedby@noreply.invalid> %d +0000", time.Now().Unix())
	}
	shares := b.newBlobs(changes)
	if err := parallel.Try(len(shares), func(i int) error { return b.storeBlobs(ctx, shares[i]) }); err != nil {
		return "", err
	}
	return b.fastImport(ctx, strings.NewReader(b.commitCommands(committer, message, changes)))
}

func (b *Branch) fastImport(ctx context.Context, input io.Reader) (string, error) {
	cmd := b.command(ctx, "fast-import", "--quiet", "--done", "--force", "--depth=0")
	cmd.Stdin = input
	return git.Output(cmd)
}

// shareSize is about how many bytes one git process stores. Compressing them is most
// of the work of a push, and git does that on one core.
const shareSize = 32 << 20

// newBlobs returns the blobs that no earlier attempt has stored, in shares.
func (b *Branch) newBlobs(changes []Change) (shares [][]*blob) {
	var size int64
	for _, c := range changes {
		if c.content == nil || b.stored[c.content.id] {
			continue
		}
		b.stored[c.content.id] = true
		if shares == nil || size >= shareSize {
			shares = append(shares, nil)
			size = 0
		}
		last := len(shares) - 1
		shares[last] = append(shares[last], c.content)
		size += c.content.size
	}
	return shares
}

func (b *Branch) storeBlobs(ctx context.Context, blobs []*blob) error {
	r, w := io.Pipe()
	go func() { w.CloseWithError(writeBlobs(w, blobs)) }()
	_, err := b.fastImport(ctx, r)
	return errors.Join(err, r.Close())
}

// writeBlobs writes blobs as the input of fast-import.
func writeBlobs(out io.Writer, blobs []*blob) error {
	w := bufio.NewWriterSize(out, 64<<10) // Flush returns the error of any write
	for _, b := range blobs {
		_, _ = fmt.Fprintf(w, "blob\ndata %d\n", b.size)
		if err := b.writeTo(w); err != nil {
			return err
		}
	}
	_, _ = w.WriteString("done\n")
	return w.Flush()
}

var quotePath = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// commitCommands has fast-import make the commit, and print its ID.
func (b *Branch) commitCommands(committer, message string, changes []Change) string {
	var removals, writes strings.Builder
	for _, c := range changes {
		path := quotePath.Replace(c.Path)
		if c.content == nil {
			fmt.Fprintf(&removals, "D \"%s\"\n", path)
		} else {
			fmt.Fprintf(&writes, "M 100644 %s \"%s\"\n", c.content.id, path)
		}
	}
	head := fmt.Sprintf("reset refs/next\ncommit refs/next\nmark :1\ncommitter %s\ndata %d\n%s\n",
		committer, len(message)+1, message)
	if b.tip != "" {
		head += "from " + b.tip + "\n"
	}
	// Removals come first, because a new file may take the name of an old folder.
	return head + removals.String() + writes.String() + "\nget-mark :1\ndone\n"
}
