package store

import (
	"context"
	"database/sql"

	"github.com/go-json-experiment/json"
)

// Declare replaces what a source has declared.
func (s *Store) Declare(ctx context.Context, source string, declared any) error {
	body, err := encode(declared)
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO declarations VALUES (?, (SELECT coalesce(max(revision), 0) + 1 FROM declarations), ?)
			ON CONFLICT (source) DO UPDATE SET revision = excluded.revision, body = excluded.body WHERE body != excluded.body`, source, body)
		return err
	})
}

// Declarations returns what each source has declared, in the order of their names.
func Declarations[D any](ctx context.Context, s *Store) ([]D, error) {
	return bodies[D](ctx, s, `SELECT body FROM declarations ORDER BY source`)
}

// bodies decodes the one JSON column of a query.
func bodies[T any](ctx context.Context, s *Store, query string, args ...any) ([]T, error) {
	var list []T
	err := each(ctx, s.db, func(rows *sql.Rows) error {
		var body sql.RawBytes
		if err := rows.Scan(&body); err != nil {
			return err
		}
		list = append(list, *new(T))
		return json.Unmarshal(body, &list[len(list)-1])
	}, query, args...)
	return list, err
}
