-- Marking by hand, and slip days.

CREATE TABLE markings (
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    assignment_id TEXT NOT NULL,
    problem_id TEXT NOT NULL,
    -- The submission that the marker saw.
    submission_id INTEGER NOT NULL REFERENCES submissions,
    -- JSON: the points for each item of the rubric that has a mark.
    items TEXT NOT NULL,
    author TEXT NOT NULL,
    is_by_instructor INTEGER NOT NULL,
    -- The entry of the log that last changed it, by which a form knows whether it is up to date.
    change_id INTEGER NOT NULL REFERENCES changes,
    is_seen INTEGER NOT NULL,
    PRIMARY KEY (user_id, assignment_id, problem_id)
) STRICT, WITHOUT ROWID;

ALTER TABLE assignments ADD COLUMN shows_marks INTEGER NOT NULL DEFAULT 0;

-- Null unless the comment is on several lines.
ALTER TABLE comments ADD COLUMN last_line INTEGER;
ALTER TABLE comments ADD COLUMN is_seen INTEGER NOT NULL DEFAULT 0;
UPDATE comments SET is_seen = true;

-- Texts that the markers of a problem can use again.
CREATE TABLE saved_comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    problem_id TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (problem_id, text)
) STRICT;

-- Each student's days for the term, and those that they have spent on an assignment.
ALTER TABLE course ADD COLUMN slip_days INTEGER NOT NULL DEFAULT 0;
ALTER TABLE arrangements ADD COLUMN slip_days INTEGER NOT NULL DEFAULT 0;

ALTER TABLE grades ADD COLUMN is_late INTEGER NOT NULL DEFAULT 0;
INSERT INTO stale_grades (user_id, problem_id) SELECT DISTINCT user_id, problem_id FROM grades;
