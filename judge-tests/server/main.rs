//! The online judge.
