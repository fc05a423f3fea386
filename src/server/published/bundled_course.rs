//! The order in which the bundled course is meant to be worked.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct BundledCourse {
    pub title: String,
    problems: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    problem: String,
}

impl BundledCourse {
    pub fn ids(&self) -> impl Iterator<Item = &str> + Clone {
        self.problems.iter().map(|it| it.problem.as_str())
    }
}
