-- One row a request to CI, written before the request is made.
CREATE TABLE dispatches (
    seq             INTEGER PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE,
    idempotency_key TEXT,
    status          TEXT NOT NULL,
    body            BLOB NOT NULL
) STRICT;
CREATE INDEX dispatches_key ON dispatches (idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX dispatches_status ON dispatches (status);
