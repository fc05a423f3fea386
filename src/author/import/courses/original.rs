//! An exercise as its course has it, in the one form that every kind of course is read into.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rjudge_base::Mistake;
use serde::Serialize;

use super::manifest::Manifest;
use super::tree::Tree;

/// Where a course lies.
pub struct Site {
    /// The real path of the course's top folder.
    pub root: PathBuf,
    /// Nothing outside this folder is read. For a zip, it is the folder that holds its files.
    pub fence: PathBuf,
    /// What `--solution` names: a whole path, or one that starts in each exercise.
    pub solution: Option<PathBuf>,
}

pub struct Course {
    pub title: String,
    /// Whether it gives a folder of problems with an assignment, rather than one problem.
    pub is_set: bool,
    pub exercises: Vec<Listed>,
    pub left_out: Vec<String>,
}

pub struct Listed {
    pub id: String,
    /// Whether the course still gives it to students.
    pub is_current: bool,
    /// The exercise, or why it cannot be read.
    pub original: Result<Original, Mistake>,
}

#[derive(Clone, Default)]
pub struct Package {
    pub tree: Tree,
    /// The place of the crate's main file.
    pub root: String,
    pub manifest: Manifest,
}

#[derive(Clone, Default)]
pub struct About {
    pub title: String,
    pub statement: String,
    pub hints: Vec<String>,
    /// The files that those texts show, by the paths of their copies in the problem.
    pub pictures: BTreeMap<String, PathBuf>,
    pub tags: Vec<String>,
    pub difficulty: Option<&'static str>,
}

/// How the course decides that an exercise is solved.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Convention {
    /// `cargo test` passes.
    #[default]
    Cargo,
    /// The tests pass, the ignored ones too. Those behind a feature are a bonus.
    Exercism,
    /// The program runs, and its tests pass if it is said to have any.
    Rustlings { has_tests: bool },
}

#[derive(Clone, Default)]
pub struct Original {
    pub about: About,
    pub crate_name: String,
    pub starter: Package,
    pub solution: Package,
    /// The other crates of its workspace that the student writes, each after those that it uses.
    pub members: Vec<Member>,
    pub convention: Convention,
    /// Places of the starter's files that students must not change.
    pub fixed: Vec<String>,
    pub needs_optimizing: bool,
    pub needs_clippy: bool,
    /// Whether the course means the starter to pass as it is.
    pub starts_solved: bool,
    pub notes: Notes,
}

#[derive(Clone)]
pub struct Member {
    /// The name by which code refers to it.
    pub name: String,
    pub starter: Package,
    pub solution: Package,
}

#[derive(Clone, Default, Serialize)]
pub struct Notes {
    /// Differences that may give a verdict other than the course's own.
    pub warnings: Vec<String>,
    /// Files, keys and tests that have no place in the problem.
    pub left_out: Vec<String>,
}

impl Notes {
    pub fn extend(&mut self, other: &Self) {
        self.warnings.extend_from_slice(&other.warnings);
        self.left_out.extend_from_slice(&other.left_out);
    }
}
