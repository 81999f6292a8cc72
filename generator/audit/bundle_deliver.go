package audit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/atomicfile"
)

const exportAgain = "export it again while nothing writes to the project"

var errChanged = errors.New("the requirements or their results changed while the bundle was made; " + exportAgain)

// deliver packs the files, checks them as Verify will, and only then copies the zip to out.
// It unpacks only the inputs: the other files are checked where they lie, while they are packed.
func (b *bundler) deliver(ctx context.Context, out string) (digest string, err error) {
	draft, err := os.Create(filepath.Join(b.scratch, "bundle.zip"))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, draft.Close()) }()
	packed := make(chan error)
	go func() { packed <- b.files.pack(ctx, draft) }()
	if err := errors.Join(b.checkShown(), <-packed); err != nil {
		return "", err
	}
	b.project = nil // so that a large model is not in memory twice
	digest, err = b.checkInputs(draft)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return "", err
	}
	if _, err := draft.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	return digest, atomicfile.Stream(out, func(w io.Writer) error {
		_, err := io.Copy(w, draft)
		return err
	})
}

// checkShown fails where a page or a table does not show the verdicts, as under a project's own template.
func (b *bundler) checkShown() error {
	var v Verification
	v.checkShown(os.DirFS(b.scratch), b.recipe, b.project)
	if len(v.Problems) > 0 {
		return fmt.Errorf("the bundle would not verify (%s); a template must give each requirement "+
			"its id and its data-verdict", v.Problems[0])
	}
	return nil
}

// checkInputs fails unless the inputs in a zip give what the bundle shows. It returns the zip's digest.
func (b *bundler) checkInputs(draft *os.File) (digest string, err error) {
	if _, err := draft.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	var v Verification
	archive, err := v.open(draft)
	if err != nil {
		return "", fmt.Errorf("the bundle would not verify: %w", err)
	}
	p, fault := b.recipe.loadInputs(archive)
	if p == nil {
		return "", fmt.Errorf("the bundle's inputs cannot be read (%s); %s", fault, exportAgain)
	}
	if fingerprintOf(p) != b.fingerprint {
		return "", errChanged
	}
	return v.Digest, nil
}

// fingerprintOf is a hash of all that Verify compares with a bundle's pages and tables.
func fingerprintOf(p *project.Project) [sha256.Size]byte {
	hash := sha256.New()
	var line []byte
	for _, r := range p.Requirements {
		line = fmt.Appendln(line[:0], r.ID, r.Verdict, r.Modules, r.FullText())
		hash.Write(line)
	}
	counts := map[trace.Status]int{}
	for _, t := range p.Tests {
		counts[t.Status]++
	}
	hash.Write(fmt.Append(nil, counts)) // fmt sorts a map's keys
	return [sha256.Size]byte(hash.Sum(nil))
}
