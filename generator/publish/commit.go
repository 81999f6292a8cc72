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
)

// commit makes a commit of the changes on the tip, and returns its ID. It uses
// fast-import which, unlike `git add`, applies no ignore rule, attribute, filter
// or line-ending setting.
func (b *Branch) commit(ctx context.Context, message string, changes []Change) (string, error) {
	committer, err := b.run(ctx, "var", "GIT_COMMITTER_IDENT")
	if err != nil { // CI seldom has an identity
		committer = fmt.Sprintf("provedby <provedby@noreply.invalid> %d +0000", time.Now().Unix())
	}
	commands := b.commitCommands(committer, message, changes)
	r, w := io.Pipe()
	go func() { w.CloseWithError(b.writeImport(w, changes, commands)) }()
	cmd := b.command(ctx, "fast-import", "--quiet", "--done", "--force", "--depth=0")
	cmd.Stdin = r
	id, err := git.Output(cmd)
	return id, errors.Join(err, r.Close())
}

// writeImport writes the input of fast-import: each blob that is new, then the commands.
func (b *Branch) writeImport(out io.Writer, changes []Change, commands string) error {
	w := bufio.NewWriterSize(out, 64<<10) // Flush returns the error of any write
	for _, c := range changes {
		if c.content == nil || b.stored[c.content.id] {
			continue
		}
		b.stored[c.content.id] = true
		_, _ = fmt.Fprintf(w, "blob\ndata %d\n", c.content.size)
		if err := c.content.writeTo(w); err != nil {
			return err
		}
	}
	_, _ = w.WriteString(commands)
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
