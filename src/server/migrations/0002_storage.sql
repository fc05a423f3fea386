-- How many bytes of each user's sources and first reports are stored.
CREATE TABLE storage (
    user_id INTEGER PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    bytes INTEGER NOT NULL
) STRICT;

INSERT INTO storage
SELECT user_id, sum(octet_length(code) + coalesce((
    SELECT length(report) + coalesce(length(revealed), 0) FROM results
    WHERE submission_id = submissions.id ORDER BY id LIMIT 1
), 0))
FROM submissions JOIN sources ON sources.submission_id = submissions.id
GROUP BY user_id;

CREATE INDEX trials_by_user ON trials (user_id);
