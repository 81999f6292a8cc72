package store

import (
	"context"
	"database/sql"
	"time"
)

// Sessions are the browsers that are signed in.
type Sessions struct{ store *Store }

// Sessions returns those of the database.
func (s *Store) Sessions() Sessions { return Sessions{s} }

// Start adds a session, and drops those that have expired.
func (s Sessions) Start(ctx context.Context, key string, now, expires time.Time) error {
	return s.store.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM sessions WHERE expires <= ?`, now.Unix()); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO sessions VALUES (?, ?)`, key, expires.Unix())
		return err
	})
}

// Has reports whether a session has started, and has neither ended nor expired.
func (s Sessions) Has(ctx context.Context, key string, now time.Time) (has bool, err error) {
	const query = `SELECT count(*) > 0 FROM sessions WHERE key = ? AND expires > ?`
	err = s.store.db.QueryRowContext(ctx, query, key, now.Unix()).Scan(&has)
	return has, err
}

// End ends a session.
func (s Sessions) End(ctx context.Context, key string) error {
	return s.store.exec(ctx, `DELETE FROM sessions WHERE key = ?`, key)
}
