package store

import (
	"cmp"
	"context"
	"database/sql"
)

// Dispatch is the audit row of one request to CI. Body is stored as JSON.
type Dispatch struct {
	ID, IdempotencyKey, Status string
	Body                       any
}

// PutDispatches adds or replaces rows, all of them or none.
func (s *Store) PutDispatches(ctx context.Context, rows ...Dispatch) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		for _, d := range rows {
			body, err := encode(d.Body)
			if err != nil {
				return err
			}
			_, err = tx.ExecContext(ctx, `
				INSERT INTO dispatches (id, idempotency_key, status, body) VALUES (?, nullif(?, ''), ?, ?)
				ON CONFLICT (id) DO UPDATE SET status = excluded.status, body = excluded.body`,
				d.ID, d.IdempotencyKey, d.Status, body)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// DispatchFilter chooses dispatches. A field that is empty asks nothing.
type DispatchFilter struct {
	ID, IdempotencyKey string
	Statuses           []string
	// Before is the ID of a dispatch. Only older ones are chosen.
	Before string
	Limit  int
}

func (f DispatchFilter) where() (clause string, args []any) {
	clause = " FROM dispatches WHERE true"
	and := func(applies bool, condition string, arg any) {
		if applies {
			clause += " AND " + condition
			args = append(args, arg)
		}
	}
	and(f.ID != "", "id = ?", f.ID)
	and(f.IdempotencyKey != "", "idempotency_key = ?", f.IdempotencyKey)
	and(len(f.Statuses) > 0, "status IN (SELECT value FROM json_each(?))", jsonText(f.Statuses))
	and(f.Before != "", "seq < (SELECT seq FROM dispatches WHERE id = ?)", f.Before)
	return clause, args
}

// Dispatches returns the bodies of the chosen dispatches, newest first.
func Dispatches[D any](ctx context.Context, s *Store, f DispatchFilter) ([]D, error) {
	clause, args := f.where()
	const noLimit = -1
	args = append(args, cmp.Or(f.Limit, noLimit))
	return bodies[D](ctx, s, "SELECT body"+clause+" ORDER BY seq DESC LIMIT ?", args...)
}

// CountDispatches counts the chosen dispatches, whatever the limit.
func (s *Store) CountDispatches(ctx context.Context, f DispatchFilter) (n int, err error) {
	clause, args := f.where()
	err = s.db.QueryRowContext(ctx, "SELECT count(*)"+clause, args...).Scan(&n)
	return n, err
}
