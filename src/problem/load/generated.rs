//! Checks a problem file's `[[generate]]` blocks.

use super::loader::{Loaded, Loader};
use super::{code, groups};
use crate::format::spec::{self, At, Spec};
use crate::model::group::GroupId;
use crate::model::problem::{GeneratedBlock, MAX_TESTS, Problem};
use crate::value::{Seed, range_of_sizes};

const DEFAULT_COUNT: usize = 100;
const DEFAULT_ADVERSARIAL_COUNT: usize = 30;

pub fn blocks(loader: &Loader, spec: &Spec, problem: &Problem) -> Loaded<Vec<GeneratedBlock>> {
    match &spec.generate {
        Some(blocks) => blocks
            .iter()
            .map(|written| block(loader, problem, written))
            .collect(),
        None if problem.needs_written_answers() => Ok(Vec::new()),
        None => Ok(default_blocks(spec, problem)),
    }
}

fn block(
    loader: &Loader,
    problem: &Problem,
    written: &At<spec::Generate>,
) -> Loaded<GeneratedBlock> {
    let group = groups::group_of(loader, &problem.groups, written, written.group.as_ref())?;
    let wider = problem.domain_of(Some(group));
    let narrowed = written
        .constraints
        .as_ref()
        .map(|narrower| groups::domain(loader, problem.codec(), wider, narrower));
    let domain = narrowed.transpose()?.or_else(|| wider.cloned());
    let generator = written
        .generator
        .as_ref()
        .map(|code| code::function(loader, code, problem.codec()))
        .transpose()?;
    if domain.is_none() && generator.is_none() {
        return Err(loader.error(
            written,
            "there is nothing to generate from; add [constraints] or a `generator`",
        ));
    }
    if problem.needs_written_answers() {
        return Err(loader.error(written, "generated tests need answers; add a [reference]"));
    }
    if let Some(count) = written.count.as_ref().filter(|count| ***count > MAX_TESTS) {
        return Err(loader.error(
            count,
            &format!("this is more than the limit of {MAX_TESTS} tests; lower it"),
        ));
    }
    let adversarial = written
        .style
        .as_ref()
        .filter(|style| ***style == spec::Style::Adversarial);
    if let (Some(style), Some(_)) = (adversarial, &generator) {
        return Err(loader.error(
            style,
            "a generator makes its own shapes; remove `style` or `generator`",
        ));
    }
    let sizes = written.size.as_ref().map(|size| match generator {
        Some(_) => range_of_sizes(size).map_err(|why| loader.error(size, &why.to_string())),
        None => Err(loader.error(
            size,
            "`size` is for a `generator`; add one, or narrow `constraints` instead",
        )),
    });
    let default_count = if adversarial.is_some() {
        DEFAULT_ADVERSARIAL_COUNT
    } else {
        DEFAULT_COUNT
    };
    let count = written.count.as_deref().copied().unwrap_or(default_count);
    Ok(GeneratedBlock {
        place: written.place(),
        count,
        weighs_as_one: problem.kind.as_crate().is_some() && written.count.is_none(),
        seed: Seed(written.seed.unwrap_or(0)),
        group,
        domain,
        sizes: sizes.transpose()?,
        is_adversarial: adversarial.is_some(),
        generator,
    })
}

/// A block for each group that has constraints to draw from.
fn default_blocks(spec: &Spec, problem: &Problem) -> Vec<GeneratedBlock> {
    let block = |group: GroupId| {
        let written = spec
            .groups
            .get(group.0)
            .and_then(|group| group.constraints.as_ref())
            .or(spec.constraints.as_ref())?;
        let domain = problem.domain_of(Some(group)).cloned();
        Some(GeneratedBlock {
            place: written.place(),
            count: DEFAULT_COUNT,
            seed: Seed(0),
            group,
            domain,
            generator: None,
            sizes: None,
            is_adversarial: false,
            weighs_as_one: spec.crate_table.is_some(),
        })
    };
    (0..problem.groups.len())
        .map(GroupId)
        .filter_map(block)
        .collect()
}
