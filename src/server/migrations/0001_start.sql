-- Times are milliseconds since 1970. A released migration never changes: add another.

CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    -- The name in lower case and one Unicode form.
    name_key TEXT NOT NULL UNIQUE,
    full_name TEXT NOT NULL,
    -- Both names in lower case, which SQLite can make only of ASCII.
    search_key TEXT NOT NULL,
    -- JSON: what a roster says of the user.
    roster_row TEXT,
    role TEXT NOT NULL,
    -- An Argon2 hash, once the user has chosen a password.
    password TEXT,
    is_disabled INTEGER NOT NULL DEFAULT 0,
    created INTEGER NOT NULL
) STRICT;

-- Sessions, API tokens and links for setting a password.
CREATE TABLE credentials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users,
    kind TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,
    created INTEGER NOT NULL,
    expires INTEGER
) STRICT;
CREATE INDEX credentials_by_user ON credentials (user_id, kind);

CREATE TABLE invitations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    -- Null for the link that creates the first instructor.
    author_id INTEGER REFERENCES users,
    uses_left INTEGER NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

-- Every version of a problem that has been in service, as a zip.
CREATE TABLE bundles (
    version TEXT PRIMARY KEY,
    archive BLOB NOT NULL
) STRICT;

CREATE TABLE problems (
    id TEXT PRIMARY KEY,
    origin TEXT NOT NULL,
    version TEXT NOT NULL REFERENCES bundles
) STRICT;

CREATE TABLE assignments (
    id TEXT PRIMARY KEY,
    origin TEXT NOT NULL,
    text TEXT NOT NULL,
    -- JSON: the id of the problem that each name in the text stands for.
    problem_ids TEXT NOT NULL
) STRICT;

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users,
    problem_id TEXT NOT NULL,
    created INTEGER NOT NULL,
    -- The newest result, with copies of what lists and gradebooks need from it.
    result_id INTEGER,
    verdict TEXT,
    score REAL,
    max_score REAL
) STRICT;
CREATE INDEX submissions_by_user ON submissions (user_id);
CREATE INDEX submissions_by_problem ON submissions (problem_id);
CREATE INDEX submissions_by_score ON submissions (user_id, problem_id, verdict, score, max_score);

-- A user's first submission with each verdict and score on a problem, so that a gradebook need not read the rest.
CREATE TABLE milestones (
    user_id INTEGER NOT NULL,
    problem_id TEXT NOT NULL,
    submission_id INTEGER NOT NULL REFERENCES submissions,
    PRIMARY KEY (user_id, problem_id, submission_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE sources (
    submission_id INTEGER PRIMARY KEY REFERENCES submissions,
    code TEXT NOT NULL
) STRICT;

CREATE TABLE results (
    -- That of the job, which is why a job has at most one.
    id INTEGER PRIMARY KEY,
    submission_id INTEGER NOT NULL REFERENCES submissions,
    version TEXT NOT NULL,
    created INTEGER NOT NULL,
    -- JSON in gzip.
    report BLOB NOT NULL,
    -- The report for instructors, where it differs.
    revealed BLOB
) STRICT;
CREATE INDEX results_by_submission ON results (submission_id);

-- Runs of the examples or of an input of one's own. They are kept for an hour.
CREATE TABLE trials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users,
    problem_id TEXT NOT NULL,
    created INTEGER NOT NULL,
    outcome TEXT,
    task TEXT NOT NULL
) STRICT;

-- Unfinished work. A row leaves in the transaction that stores its result.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Random, so that a broker's old messages match nothing after a restore.
    ticket TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))),
    -- The user's id, or 0 for rejudging. Lanes take turns.
    lane INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    submission_id INTEGER REFERENCES submissions,
    trial_id INTEGER REFERENCES trials,
    version TEXT NOT NULL REFERENCES bundles,
    state TEXT NOT NULL DEFAULT 'waiting',
    tries INTEGER NOT NULL DEFAULT 0,
    CHECK ((submission_id IS NULL) <> (trial_id IS NULL))
) STRICT;
CREATE INDEX jobs_in_order ON jobs (state, turn);
CREATE INDEX jobs_by_lane ON jobs (lane, turn);
CREATE INDEX jobs_by_submission ON jobs (submission_id);
CREATE INDEX jobs_by_trial ON jobs (trial_id);
