//! Tools for those who write and hand out problems.

pub mod starter;
