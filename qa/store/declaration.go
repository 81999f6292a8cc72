package store

import (
	"context"
)

// Declare replaces what a source has declared.
func (s *Store) Declare(ctx context.Context, source string, declared any) error {
	body, err := encode(declared)
	if err != nil {
		return err
	}
	return s.exec(ctx, `
		INSERT INTO declarations VALUES (?, (SELECT coalesce(max(revision), 0) + 1 FROM declarations), ?)
		ON CONFLICT (source) DO UPDATE SET revision = excluded.revision, body = excluded.body
		WHERE body != excluded.body`, source, body)
}

// Declarations returns what each source has declared, in the order of their names.
func Declarations[D any](ctx context.Context, s *Store) ([]D, error) {
	return bodies[D](ctx, s, `SELECT body FROM declarations ORDER BY source`)
}
