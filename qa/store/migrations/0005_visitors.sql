-- The browsers that are signed in. A key is a digest, from which no cookie can be made.
CREATE TABLE sessions (
    key     TEXT PRIMARY KEY,
    expires INTEGER NOT NULL -- Unix seconds
) STRICT;

-- The forms that are too long for a URL, which then names one by its digest.
CREATE TABLE forms (
    seq    INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    body   TEXT NOT NULL
) STRICT;
