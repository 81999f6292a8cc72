-- A document is a text, known by its digest. Each row lists the digests of the
-- documents numbered from first on, so that a restart indexes nothing again.
CREATE TABLE documents (
    first   INTEGER PRIMARY KEY,
    digests BLOB NOT NULL
) STRICT;

CREATE VIRTUAL TABLE search USING fts5 (
    text,
    content = '',
    columnsize = 0,
    tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO search (search, rank) VALUES ('hashsize', 16777216);
