-- Whether the grade was withheld, or held marks that were not published, when it moved.
ALTER TABLE grade_moves ADD COLUMN is_hidden INTEGER NOT NULL DEFAULT 0;
