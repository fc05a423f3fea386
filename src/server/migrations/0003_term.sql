-- What a whole term needs: sections, exams, adjustments, comments, and a record of every change.

-- A student's section, and as a JSON list the sections that an assistant works for.
ALTER TABLE users ADD COLUMN section TEXT NOT NULL DEFAULT '';
ALTER TABLE users ADD COLUMN assisted_sections TEXT NOT NULL DEFAULT '[]';
-- JSON: the names and addresses that earlier rosters gave, which extensions may still use.
ALTER TABLE users ADD COLUMN former_names TEXT NOT NULL DEFAULT '[]';
-- Whether the user picked the name, and no instructor has confirmed it.
ALTER TABLE users ADD COLUMN is_name_chosen INTEGER NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN has_left INTEGER NOT NULL DEFAULT 0;
UPDATE users SET
    section = coalesce(roster_row ->> 'section', ''),
    search_key = search_key || lower(' ' || coalesce(roster_row ->> 'name', '') || ' ' || coalesce(roster_row ->> 'email', ''))
WHERE roster_row IS NOT NULL;

-- These problems are closed while no assignment lists them. A row outlasts its problem's file.
CREATE TABLE reserved_problems (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- When it was retired. Later work does not count for it.
ALTER TABLE assignments ADD COLUMN retired INTEGER;
-- Since when its file has been broken or missing. Until that ends, it does not open and is not released.
ALTER TABLE assignments ADD COLUMN held_since INTEGER;
-- If it was put off while it withheld results: since when it has withheld them.
ALTER TABLE assignments ADD COLUMN withheld_since INTEGER;

-- Two more copies from the newest result. An untested submission uses up no attempt.
ALTER TABLE submissions ADD COLUMN version TEXT;
ALTER TABLE submissions ADD COLUMN is_untested INTEGER NOT NULL DEFAULT 0;
UPDATE submissions SET
    version = (SELECT version FROM results WHERE id = result_id),
    is_untested = verdict IN ('compile-error', 'judge-error')
WHERE result_id IS NOT NULL;
DROP TABLE milestones;
DROP INDEX submissions_by_score;
CREATE INDEX submissions_by_cell ON submissions (user_id, problem_id);
CREATE INDEX submissions_by_version ON submissions (problem_id, version);

-- The tables below keep their rows when an assignment is withdrawn, so that adding it again restores them.

-- One student's own times on an assignment.
CREATE TABLE arrangements (
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    assignment_id TEXT NOT NULL,
    started INTEGER,
    extension INTEGER,
    extra_seconds INTEGER NOT NULL DEFAULT 0,
    reason TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (user_id, assignment_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE adjustments (
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    assignment_id TEXT NOT NULL,
    problem_id TEXT NOT NULL,
    -- JSON: the points, the change and the reason.
    adjustment TEXT NOT NULL,
    author TEXT NOT NULL,
    created INTEGER NOT NULL,
    PRIMARY KEY (user_id, assignment_id, problem_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    submission_id INTEGER NOT NULL REFERENCES submissions,
    author_id INTEGER REFERENCES users ON DELETE SET NULL,
    author TEXT NOT NULL,
    -- Both are null for a comment on the whole submission.
    file TEXT,
    line INTEGER,
    text TEXT NOT NULL,
    created INTEGER NOT NULL
) STRICT;
CREATE INDEX comments_by_submission ON comments (submission_id);

CREATE TABLE announcements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Null for the whole course.
    assignment_id TEXT,
    text TEXT NOT NULL,
    created INTEGER NOT NULL
) STRICT;

-- Who changed what. Rows are only ever added.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The account's name, or null for the folder and the server.
    author TEXT,
    -- JSON.
    action TEXT NOT NULL,
    created INTEGER NOT NULL
) STRICT;

-- The ledger: each grade as it was last worked out. Points are in hundredths, and null means ungraded.
CREATE TABLE grades (
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    assignment_id TEXT NOT NULL,
    problem_id TEXT NOT NULL,
    points INTEGER,
    state TEXT NOT NULL,
    -- How long the student took to earn the points, in milliseconds. It breaks ties on a scoreboard.
    elapsed INTEGER,
    PRIMARY KEY (user_id, problem_id, assignment_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX grades_by_assignment ON grades (assignment_id);

-- The grades that must be worked out again. A student's own work has no change.
CREATE TABLE stale_grades (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    problem_id TEXT NOT NULL,
    change_id INTEGER REFERENCES changes,
    -- Whether the grade so far counted work from before the assignment opened.
    counted_early_work INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX stale_grades_by_problem ON stale_grades (problem_id, user_id);

CREATE TABLE grade_moves (
    change_id INTEGER NOT NULL REFERENCES changes,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    assignment_id TEXT NOT NULL,
    problem_id TEXT NOT NULL,
    before INTEGER,
    after INTEGER,
    -- Whether `after` waits for a rejudge to end.
    is_pending INTEGER NOT NULL
) STRICT;
CREATE INDEX grade_moves_by_change ON grade_moves (change_id);
CREATE INDEX grade_moves_by_user ON grade_moves (user_id, problem_id);

CREATE TRIGGER stale_after_queueing AFTER INSERT ON jobs BEGIN
    INSERT INTO stale_grades (user_id, problem_id) SELECT user_id, problem_id FROM submissions WHERE id = NEW.submission_id;
END;
CREATE TRIGGER stale_after_judging AFTER DELETE ON jobs BEGIN
    INSERT INTO stale_grades (user_id, problem_id) SELECT user_id, problem_id FROM submissions WHERE id = OLD.submission_id;
END;

-- Work from before an assignment opens no longer counts, so the upgrade itself may move grades.
INSERT INTO changes (action, created) SELECT '{"kind":"upgraded"}', unixepoch() * 1000 FROM submissions LIMIT 1;
INSERT INTO stale_grades (user_id, problem_id, change_id, counted_early_work)
    SELECT DISTINCT user_id, problem_id, (SELECT max(id) FROM changes), 1 FROM submissions;
