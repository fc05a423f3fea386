-- Outages, more time and attempts, problems that are closed by default, and what each change did.

CREATE TABLE course (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    -- From the first assignment on, an instructor's problems are closed until something opens them.
    has_had_assignment INTEGER NOT NULL,
    -- When the server last knew that it was working.
    heartbeat INTEGER,
    -- This rises whenever the names of the students change.
    names_revision INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO course (only_row, has_had_assignment) VALUES (1, EXISTS (SELECT 1 FROM assignments));

CREATE TRIGGER names_after_insert AFTER INSERT ON users BEGIN
    UPDATE course SET names_revision = names_revision + 1;
END;
CREATE TRIGGER names_after_update AFTER UPDATE OF name, role, roster_row, former_names, is_name_chosen ON users BEGIN
    UPDATE course SET names_revision = names_revision + 1;
END;
CREATE TRIGGER names_after_delete AFTER DELETE ON users BEGIN
    UPDATE course SET names_revision = names_revision + 1;
END;

-- What an instructor chose for a problem that no assignment lists. A row that closes a problem
-- outlasts its file. What is open at this upgrade stays open.
CREATE TABLE practice_choices (problem_id TEXT PRIMARY KEY, is_open INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO practice_choices SELECT id, false FROM reserved_problems;
INSERT OR IGNORE INTO practice_choices SELECT id, true FROM problems
WHERE origin <> 'bundled' AND id NOT IN (SELECT value FROM assignments, json_each(problem_ids));
DROP TABLE reserved_problems;

-- JSON: the outages whose time the assignment gives back.
ALTER TABLE assignments ADD COLUMN outages TEXT NOT NULL DEFAULT '[]';

-- An extension that follows the due time, such as "2d".
ALTER TABLE arrangements ADD COLUMN extension_length TEXT;
ALTER TABLE arrangements ADD COLUMN extra_attempts INTEGER NOT NULL DEFAULT 0;
-- When more time was last given, and until when that lets the student work at least.
ALTER TABLE arrangements ADD COLUMN resumed INTEGER;
ALTER TABLE arrangements ADD COLUMN resumed_until INTEGER;

-- JSON: the assignments on which it used an attempt. Only handing in adds to this list.
ALTER TABLE submissions ADD COLUMN spent_on TEXT NOT NULL DEFAULT '[]';
UPDATE submissions SET spent_on = (
    SELECT json_group_array(DISTINCT assignments.id) FROM assignments, json_each(problem_ids)
    WHERE value = submissions.problem_id AND instr(text, 'attempts')
) WHERE NOT is_untested;
-- JSON: why a zero may be the judge's doing.
ALTER TABLE submissions ADD COLUMN obstacle TEXT;
-- Whether the judge failed on it because the toolchain was broken.
ALTER TABLE submissions ADD COLUMN awaits_repair INTEGER NOT NULL DEFAULT 0;
CREATE INDEX submissions_awaiting_repair ON submissions (id) WHERE awaits_repair;

-- Whether the result counts only if it is no worse than the one before.
ALTER TABLE jobs ADD COLUMN keeps_better INTEGER NOT NULL DEFAULT 0;
-- The change that handed the submission in, if its student did not.
ALTER TABLE jobs ADD COLUMN change_id INTEGER REFERENCES changes;
DROP TRIGGER stale_after_judging;
CREATE TRIGGER stale_after_judging AFTER DELETE ON jobs BEGIN
    INSERT INTO stale_grades (user_id, problem_id, change_id)
    SELECT user_id, problem_id, OLD.change_id FROM submissions WHERE id = OLD.submission_id;
END;

-- Whether it is the last version from before a student's time ended, which is never dropped.
ALTER TABLE drafts ADD COLUMN is_kept INTEGER NOT NULL DEFAULT 0;

ALTER TABLE adjustments ADD COLUMN is_by_instructor INTEGER NOT NULL DEFAULT 0;
UPDATE adjustments SET is_by_instructor = author IN (
    SELECT iif(full_name = '', name, full_name) FROM users WHERE role = 'instructor'
);

-- JSON: what the change did to attempts, clocks and what students see.
ALTER TABLE changes ADD COLUMN consequences TEXT NOT NULL DEFAULT '[]';

-- An instructor of this server always accepts the course.
ALTER TABLE platforms DROP COLUMN needs_approval;

-- Null points take a grade back.
ALTER TABLE outbox RENAME COLUMN points TO old_points;
ALTER TABLE outbox ADD COLUMN points INTEGER;
UPDATE outbox SET points = old_points;
ALTER TABLE outbox DROP COLUMN old_points;
-- Whether any grade may have reached the LMS, and whether it has been told of a submission.
ALTER TABLE outbox ADD COLUMN was_tried INTEGER NOT NULL DEFAULT 0;
UPDATE outbox SET was_tried = true;
ALTER TABLE outbox ADD COLUMN has_submission INTEGER NOT NULL DEFAULT 0;

-- Extensions in files are now matched as `rjudge grade` does it, so the upgrade itself may move grades.
INSERT INTO changes (action, created) SELECT '{"kind":"rematched"}', unixepoch() * 1000 FROM assignments
WHERE (instr(text, 'extensions') OR instr(text, 'extra-time')) AND EXISTS (SELECT 1 FROM grades) LIMIT 1;
INSERT INTO stale_grades (user_id, problem_id, change_id)
SELECT DISTINCT user_id, problem_id, changes.id FROM submissions, changes WHERE action = '{"kind":"rematched"}';
