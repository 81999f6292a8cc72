package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
)

// The newest forms are kept, up to both of these limits.
const (
	maxForms     = 1000
	maxFormBytes = 256 << 20
)

// Forms are the forms that are too long for a URL.
type Forms struct{ store *Store }

// Forms returns those of the database.
func (s *Store) Forms() Forms { return Forms{s} }

// Keep stores a form as the newest, and returns its ID. Equal forms have one ID.
func (f Forms) Keep(ctx context.Context, form string) (id string, err error) {
	id = fmt.Sprintf("%.16x", sha256.Sum256([]byte(form)))
	return id, f.store.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `REPLACE INTO forms (digest, body) VALUES (?, ?)`, id, form); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `
			DELETE FROM forms WHERE seq IN (
				SELECT seq FROM (
					SELECT seq, count(*) OVER newer AS forms, sum(octet_length(body)) OVER newer AS bytes
					FROM forms WINDOW newer AS (ORDER BY seq DESC))
				WHERE forms > ? OR bytes > ?)`, maxForms, maxFormBytes)
		return err
	})
}

// Get returns a form, or "" if it is not kept.
func (f Forms) Get(ctx context.Context, id string) (form string, err error) {
	err = f.store.db.QueryRowContext(ctx, `SELECT body FROM forms WHERE digest = ?`, id).Scan(&form)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return form, err
}
