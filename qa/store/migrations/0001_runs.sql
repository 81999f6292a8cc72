-- One row an ingest, never changed. A process that has read the rows up to a
-- number catches up by reading those after it.
CREATE TABLE batches (
    seq         INTEGER PRIMARY KEY,
    run         TEXT NOT NULL,
    digest      TEXT NOT NULL,
    header      BLOB NOT NULL, -- JSON: provenance, jobs, artifacts, gate events
    definitions BLOB NOT NULL, -- JSON: the tests that no earlier batch defines
    results     BLOB NOT NULL, -- packed: see packResults
    UNIQUE (run, digest)
) STRICT;

-- Keyed by document number, so that a text is kept once however often it recurs.
CREATE TABLE failures (
    document INTEGER PRIMARY KEY,
    text     TEXT NOT NULL
) STRICT;

CREATE TABLE declarations (
    source   TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,
    body     BLOB NOT NULL
) STRICT;
CREATE INDEX declarations_revision ON declarations (revision);
