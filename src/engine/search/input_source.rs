//! Where the search gets inputs that are not tests.

use std::collections::HashSet;

use rjudge_problem::value::{Domain, Input, Rng};
use rjudge_problem::{Fault, GeneratedBlock, Problem};

use crate::build::Executable;
use crate::exercise::{self, Exercise};
use crate::suite::{Oracle, call_generator};

/// The generators that take a size, so that the search can ask them for small inputs.
pub struct Generators<'a> {
    exercise: Exercise<'a>,
    each: Vec<(&'a GeneratedBlock, Executable)>,
    /// The hash of each hidden test. A generator may ignore its seed, and so repeat one.
    hidden: HashSet<blake3::Hash>,
}

fn sized_blocks(problem: &Problem) -> impl Iterator<Item = &GeneratedBlock> {
    problem
        .generated
        .iter()
        .filter(|block| block.sizes.is_some())
}

/// The constraints, if inputs may be drawn from them. Where every generated test comes from a
/// generator and one takes a size, the constraints are taken to allow more than the statement does.
pub fn drawable_domain(problem: &Problem) -> Option<&Domain> {
    let is_drawn_from = problem
        .generated
        .iter()
        .any(|block| block.generator.is_none());
    problem
        .domain
        .as_ref()
        .filter(|_| is_drawn_from || sized_blocks(problem).next().is_none())
}

impl<'a> Generators<'a> {
    /// Builds them. Returns `None` if the problem has none.
    pub async fn of(exercise: Exercise<'a>) -> Result<Option<Self>, Fault> {
        let mut each = Vec::new();
        for block in sized_blocks(exercise.problem()) {
            if let Some(source) = &block.generator {
                each.push((block, exercise.generator(source).await?));
            }
        }
        if each.is_empty() {
            return Ok(None);
        }
        let cases = exercise::cases(exercise).await?.iter();
        let hidden = cases
            .filter(|case| !case.is_public)
            .map(|case| case.input.hash());
        Ok(Some(Self {
            exercise,
            each,
            hidden: hidden.collect::<Result<_, _>>()?,
        }))
    }

    /// The smallest and the largest size that any of them takes.
    pub fn sizes(&self) -> (usize, usize) {
        let ranges = || {
            self.each
                .iter()
                .filter_map(|(block, _)| block.sizes.as_ref())
        };
        let smallest = ranges().map(|sizes| *sizes.start()).min();
        let largest = ranges().map(|sizes| *sizes.end()).max();
        (smallest.unwrap_or(0), largest.unwrap_or(0))
    }

    /// Calls one that takes `size`, with a fresh seed. Returns `None` if there is none, or if it
    /// made a hidden test.
    pub async fn draw(&self, size: usize, rng: &mut Rng) -> Result<Option<Input>, Fault> {
        let takes_it = |(block, _): &&(&GeneratedBlock, Executable)| {
            block
                .sizes
                .as_ref()
                .is_some_and(|sizes| sizes.contains(&size))
        };
        let able: Vec<_> = self.each.iter().filter(takes_it).collect();
        if able.is_empty() {
            return Ok(None);
        }
        let (block, generator) = rng.pick(&able);
        let input = call_generator(&self.exercise, block, generator, size, rng.bits()).await?;
        let stored = self.exercise.problem().codec().store_input(&input);
        Ok((!self.hidden.contains(&blake3::hash(&stored))).then_some(input))
    }
}
