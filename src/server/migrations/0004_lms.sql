-- Signing in from an LMS or through OpenID Connect, and the grades that go back.

CREATE TABLE sign_in_settings (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    -- The private RSA key that signs messages to an LMS, in PKCS #1 DER. It is made on first use.
    tool_key BLOB,
    -- JSON: the OpenID Connect provider, with its client secret.
    provider TEXT,
    has_student_passwords INTEGER NOT NULL
) STRICT;
INSERT INTO sign_in_settings (only_row, has_student_passwords) VALUES (1, 1);

-- Who an account is to an LMS or a provider.
CREATE TABLE identities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    -- Whether the account was created for this identity.
    made_account INTEGER NOT NULL,
    UNIQUE (issuer, subject),
    UNIQUE (user_id, issuer)
) STRICT;

CREATE TABLE platforms (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    auth_url TEXT NOT NULL,
    token_url TEXT NOT NULL,
    jwks_url TEXT NOT NULL,
    -- Other sites of the LMS that the server may call, with spaces between them.
    service_urls TEXT NOT NULL,
    deployment_id TEXT,
    -- Null until the course is known, and empty if the LMS names no course in its launches.
    context_id TEXT,
    context_title TEXT NOT NULL DEFAULT '',
    -- Whether an instructor of this server must accept the course, before any launch works.
    needs_approval INTEGER NOT NULL,
    members_url TEXT,
    columns_url TEXT,
    -- JSON: what the last reading of the roster changed.
    last_sync TEXT,
    UNIQUE (issuer, client_id)
) STRICT;

-- Courses whose instructors have tried a platform that has no course yet.
CREATE TABLE course_requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform_id INTEGER NOT NULL REFERENCES platforms ON DELETE CASCADE,
    deployment_id TEXT NOT NULL,
    context_id TEXT NOT NULL,
    context_title TEXT NOT NULL,
    asked_by TEXT NOT NULL,
    UNIQUE (platform_id, deployment_id, context_id)
) STRICT;

CREATE TABLE registration_links (
    hash TEXT PRIMARY KEY,
    -- The only LMS that may use the link.
    site TEXT NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

CREATE TABLE course_members (
    platform_id INTEGER NOT NULL REFERENCES platforms ON DELETE CASCADE,
    identity_id INTEGER NOT NULL REFERENCES identities ON DELETE CASCADE,
    PRIMARY KEY (platform_id, identity_id)
) STRICT, WITHOUT ROWID;

-- The columns of an LMS's gradebook, which LTI calls line items.
CREATE TABLE grade_columns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform_id INTEGER NOT NULL REFERENCES platforms ON DELETE CASCADE,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    assignment_id TEXT,
    UNIQUE (platform_id, url)
) STRICT;

-- The newest grade of each student for each column, and how far it has got.
CREATE TABLE outbox (
    column_id INTEGER NOT NULL REFERENCES grade_columns ON DELETE CASCADE,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    -- Both are in hundredths.
    points INTEGER NOT NULL,
    maximum INTEGER NOT NULL,
    state TEXT NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    -- How many of the tries the LMS answered with a refusal of this grade.
    refusals INTEGER NOT NULL DEFAULT 0,
    -- Nothing is sent before this time. It is at least a second after the last try.
    next_try INTEGER NOT NULL,
    -- Why the last try failed.
    failure TEXT,
    PRIMARY KEY (column_id, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX outbox_in_order ON outbox (state, tries, next_try);
