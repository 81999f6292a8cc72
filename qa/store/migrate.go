package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
)

//go:embed migrations/*.sql
var migrations embed.FS

// applicationID marks a file as provedby's. It spells "prvd".
const applicationID = 0x70727664

// migrate applies the migrations that the database lacks, each in one transaction.
func (s *Store) migrate(ctx context.Context) error {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	var application, applied, tables int
	err = s.db.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &applied, &tables)
	if err != nil {
		return fmt.Errorf("%w; name another file with --db", err)
	}
	if application != applicationID && tables > 0 {
		return errors.New("it belongs to another program; name another file with --db")
	}
	if applied > len(names) {
		return errors.New("a newer provedby wrote it; upgrade provedby, or name another file with --db")
	}
	if _, err := s.db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	for n := applied; n < len(names); n++ {
		script, err := migrations.ReadFile(names[n])
		if err != nil {
			return err
		}
		mark := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, n+1)
		if err := s.exec(ctx, string(script)+"\n"+mark); err != nil {
			return fmt.Errorf("apply %s: %w", names[n], err)
		}
	}
	return nil
}
