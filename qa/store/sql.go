package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// ErrUnwritable says that the disk took no more. The write changed nothing.
var ErrUnwritable = errors.New("the database cannot be written; free some disk space, and send the request again")

// write runs change in one transaction, which is on the disk when it returns.
func (s *Store) write(ctx context.Context, change func(*sql.Tx) error) error {
	select {
	case s.writer <- struct{}{}:
		defer func() { <-s.writer }()
	case <-ctx.Done():
		return ctx.Err()
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err == nil {
		defer func() { _ = tx.Rollback() }() // does nothing after a commit
		err = change(tx)
	}
	if err == nil {
		err = tx.Commit()
	}
	if fault, ok := errors.AsType[*sqlite.Error](err); ok {
		code := fault.Code() & 0xff // the higher bits only give detail
		if code == codes.SQLITE_FULL || code == codes.SQLITE_IOERR {
			return fmt.Errorf("%w (%w)", ErrUnwritable, err)
		}
	}
	return err
}

// exec is write for one script.
func (s *Store) exec(ctx context.Context, script string, args ...any) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, script, args...)
		return err
	})
}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// each calls scan on every row of a query.
func each(ctx context.Context, db querier, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// bodies decodes the one JSON column of a query.
func bodies[T any](ctx context.Context, s *Store, query string, args ...any) (list []T, err error) {
	err = each(ctx, s.db, func(rows *sql.Rows) error {
		var body sql.RawBytes
		if err := rows.Scan(&body); err != nil {
			return err
		}
		var item T
		err := json.Unmarshal(body, &item)
		list = append(list, item)
		return err
	}, query, args...)
	return list, err
}
