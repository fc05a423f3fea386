//! Checks a problem file from start to end.

use super::loader::{Loaded, Loader};
use super::{code, groups, kind, package, settings, suite, surroundings};
use crate::files::folder::Folder;
use crate::files::owned_files::OwnedFiles;
use crate::format::spec::{self, Spec};
use crate::model::helper::Helper;
use crate::model::pictures;
use crate::model::problem::{About, Problem};
use crate::model::rules::{self, Rules};
use crate::submission::Source;

pub fn load(id: String, file: Source, folder: Folder) -> Loaded<Problem> {
    let loader = &Loader::new(&file, &folder);
    let spec = loader.parse()?;
    let starter = spec
        .starter
        .as_ref()
        .map(|code| code::starter(loader, code))
        .transpose()?;
    let kind = kind::kind(loader, &spec, &id, starter.as_ref())?;
    let codec = kind.codec();
    let domain = spec
        .constraints
        .as_ref()
        .map(|written| groups::domain(loader, codec, None, written))
        .transpose()?;
    let reference = spec
        .reference
        .as_ref()
        .map(|written| code::reference(loader, written, codec))
        .transpose()?;
    let limits = settings::limits(
        loader,
        spec.limits
            .as_ref()
            .unwrap_or(&spec::LimitsTable::default()),
    )?;
    let groups = groups::groups(loader, &spec, codec, domain.as_ref(), limits)?;
    let explainer = spec
        .reference
        .as_ref()
        .and_then(|reference| reference.explain.as_ref());
    let checker = spec
        .compare
        .as_ref()
        .and_then(|compare| compare.checker.as_ref());
    if let (Some(checker), Some(Helper::Rust(_))) = (checker, kind.interactor()) {
        return Err(loader.error(
            checker,
            "an interactor gives the verdict itself; remove the checker",
        ));
    }
    let comparison = spec
        .compare
        .as_ref()
        .map(|written| settings::comparison(loader, written));
    let solutions = spec
        .solutions
        .iter()
        .map(|written| code::solution(loader, written));
    let mut problem = Problem {
        id,
        about: about(&spec),
        limits,
        build: settings::build(loader, &spec, kind.as_crate().map(|it| it.name.as_str()))?,
        surroundings: surroundings::shared(loader, &spec)?,
        starter,
        explainer: explainer
            .map(|code| code::function(loader, code, codec))
            .transpose()?,
        comparison: comparison.transpose()?.unwrap_or_default(),
        checker: checker
            .map(|code| code::checker(loader, code, codec))
            .transpose()?,
        solutions: solutions.collect::<Loaded<_>>()?,
        has_constant_answer: spec.constant_answer,
        is_practice: spec.practice,
        allows_counterexamples: spec.counterexamples.unwrap_or(true),
        is_examples_only: spec.examples_only,
        rules: Rules::default(),
        written: Vec::new(),
        generated: Vec::new(),
        owned_files: OwnedFiles::default(),
        kind,
        domain,
        reference,
        groups,
        folder: folder.clone(),
        file: file.clone(),
    };
    package::complete(loader, &spec, &mut problem)?;
    problem.rules = rules::load(loader, spec.rules.as_ref(), &problem.build)?;
    problem.rules.forbids_unsafe |= forbids_unsafe_by_default(&problem);
    suite::add_tests(loader, &spec, &mut problem)?;
    if let Some(interactor) = &spec.interactor
        && problem.has_surroundings()
    {
        let message = "an interactive solution gets no files and no arguments; \
                       remove `fixtures`, `scratch`, `network` and `arguments`";
        return Err(loader.error(interactor, message));
    }
    let fixtures: Vec<_> = problem.public_fixtures().map(|it| &*it.path).collect();
    problem.about.pictures = pictures::load(loader, &spec, &fixtures)?;
    problem.owned_files = loader.take_owned_files();
    Ok(problem)
}

/// A test of a crate runs in the solution's process, where unsafe code could forge a pass. A
/// student's copy has no reference to look at, so `pack` writes the rule into it.
fn forbids_unsafe_by_default(problem: &Problem) -> bool {
    const UNSAFE_WORDS: [&str; 5] = [
        "unsafe",
        "no_mangle",
        "export_name",
        "link_section",
        "global_asm",
    ];
    let mut models = problem.starter.iter().chain(problem.reference_source());
    problem.kind.as_crate().is_some()
        && !problem.is_examples_only
        && !problem.rules.allows_unsafe
        && !models.any(|source| UNSAFE_WORDS.iter().any(|word| source.has_word(word)))
}

fn about(spec: &Spec) -> About {
    About {
        title: spec.title.clone(),
        statement: spec.statement.clone(),
        editorial: spec.editorial.clone(),
        hints: spec.hints.clone(),
        pictures: Vec::new(),
        aliases: spec.aliases.clone(),
        tags: spec.tags.clone(),
        difficulty: spec.difficulty,
    }
}
