//! Grading a class and checking one checkout, through the built binary.
