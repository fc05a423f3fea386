-- The versions of what a user has in the editor. The newest that is not set aside is the draft.
CREATE TABLE drafts (
    -- A change of the code gives a new id, by which an editor knows whether it is up to date.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    problem_id TEXT NOT NULL,
    -- Names the browser tab that wrote it, and counts that tab's changes.
    writer TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    started INTEGER NOT NULL,
    saved INTEGER NOT NULL,
    -- Set if its tab did not know of a newer draft from elsewhere.
    is_aside INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    code TEXT NOT NULL
) STRICT;
CREATE INDEX drafts_by_owner ON drafts (user_id, problem_id);
