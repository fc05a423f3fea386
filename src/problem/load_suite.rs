//! Checks a problem file's groups, written tests and generated blocks.

use super::codec::Codec;
use super::crate_exercise::RustEntry;
use super::group::{Group, GroupId};
use super::kind::Kind;
use super::loader::{Loaded, Loader};
use super::model::{GeneratedBlock, MAX_TESTS, Problem, TestData, WrittenTest};
use super::place::Place;
use super::spec::{self, At, Scoring, Spec};
use super::{load_code, load_crate, load_files, load_settings, load_surroundings, secrecy};
use crate::base::suggest;
use crate::value::{ConstraintError, Domain, Input, Seed, notation, range_of_sizes, wire};

const DEFAULT_COUNT: usize = 100;
const DEFAULT_ADVERSARIAL_COUNT: usize = 30;
const MAX_GROUPS: usize = 1000;
/// The name under which a group requires the examples.
const EXAMPLES: &str = "examples";

/// The constraints in `written`, which narrow `wider` if there is one.
pub fn domain(
    loader: &Loader,
    codec: Codec,
    wider: Option<&Domain>,
    written: &spec::Constraints,
) -> Loaded<Domain> {
    let table: toml::Table = written
        .iter()
        .map(|(key, value)| (key.clone(), (**value).clone()))
        .collect();
    let domain = match wider {
        Some(wider) => wider.narrowed(&table),
        None => codec.domain(table).ok_or_else(|| {
            let message =
                "constraints need typed inputs; add a `signature`, or `inputs` for a program";
            loader.error(written, message)
        })?,
    };
    domain.map_err(|ConstraintError { key, message }| {
        let place = written.get(&key).map_or(written.place(), At::place);
        secrecy::error(
            loader.file,
            &place,
            &format!("the constraint `{key}` cannot be used"),
            &message,
        )
    })
}

pub fn groups(
    loader: &Loader,
    spec: &Spec,
    codec: Codec,
    domain: Option<&Domain>,
) -> Loaded<Vec<Group>> {
    if let Some(extra) = spec.groups.get(MAX_GROUPS) {
        return Err(loader.error(
            extra,
            &format!("there are more groups than the limit of {MAX_GROUPS}; merge some"),
        ));
    }
    let mut groups: Vec<Group> = Vec::new();
    for written in &spec.groups {
        let name = written.name.as_str();
        if name.is_empty() || name == EXAMPLES || groups.iter().any(|earlier| earlier.name == name)
        {
            return Err(loader.error(&written.name, "this name is empty or taken; choose another"));
        }
        if !(0.0..=1e9).contains(&*written.points) {
            return Err(loader.error(
                &written.points,
                "points are from 0 to 1e9; correct the number",
            ));
        }
        if let Some(points) = written
            .test_points
            .as_ref()
            .filter(|it| !(1e-9..=1e9).contains(&***it))
        {
            return Err(loader.error(
                points,
                "this must be above 0 and at most 1e9; correct the number",
            ));
        }
        let required = written
            .requires
            .iter()
            .filter(|required| ***required != EXAMPLES);
        groups.push(Group {
            name: name.to_owned(),
            points: *written.points,
            scoring: written.scoring,
            test_points: written.test_points.as_deref().copied(),
            requires: required
                .map(|required| group_named(loader, &groups, required, "earlier group"))
                .collect::<Loaded<_>>()?,
            requires_examples: written
                .requires
                .iter()
                .any(|required| **required == EXAMPLES),
            domain: written
                .constraints
                .as_ref()
                .map(|narrower| self::domain(loader, codec, domain, narrower))
                .transpose()?,
        });
    }
    if groups.is_empty() {
        let scoring = Scoring::AllOrNothing;
        groups.push(Group {
            name: String::new(),
            points: 100.0,
            scoring,
            test_points: None,
            requires: Vec::new(),
            requires_examples: false,
            domain: None,
        });
    }
    Ok(groups)
}

fn group_named(
    loader: &Loader,
    groups: &[Group],
    name: &At<String>,
    kind: &str,
) -> Loaded<GroupId> {
    let names = || {
        groups
            .iter()
            .map(|group| group.name.as_str())
            .filter(|name| !name.is_empty())
    };
    let unknown = || {
        loader.error(
            name,
            &format!(
                "there is no {kind} `{}`; {}",
                **name,
                suggest(name, names())
            ),
        )
    };
    names()
        .position(|known| known == **name)
        .map(GroupId)
        .ok_or_else(unknown)
}

fn hidden_group<T>(
    loader: &Loader,
    problem: &Problem,
    table: &At<T>,
    name: Option<&At<String>>,
) -> Loaded<GroupId> {
    match name {
        Some(name) => group_named(loader, &problem.groups, name, "group"),
        None if problem.groups.len() == 1 => Ok(GroupId(0)),
        None => Err(loader.error(table, "these tests belong to no group; add `group = \"…\"`")),
    }
}

pub fn add_tests(loader: &Loader, spec: &Spec, problem: &mut Problem) -> Loaded<()> {
    let mut entries = Vec::new();
    for (written, is_public) in spec
        .examples
        .iter()
        .map(|e| (e, true))
        .chain(spec.tests.iter().map(|t| (t, false)))
    {
        let group = match (is_public, &written.group) {
            (true, None) if problem.has_groups() => None,
            (_, name) => Some(hidden_group(loader, problem, written, name.as_ref())?),
        };
        let surroundings = load_surroundings::of_entry(loader, &problem.surroundings, written)?;
        if load_crate::is_rust(written) {
            if spec.crate_table.is_none() {
                return Err(loader.error(
                    written,
                    "tests in Rust are for crate problems; add a [crate] table",
                ));
            }
            for check in load_crate::checks(loader, written, problem.reference_source())? {
                let surroundings = surroundings.clone();
                entries.push(RustEntry {
                    place: written.place(),
                    is_public,
                    group,
                    shows_names: written.show_names,
                    surroundings,
                    check,
                });
            }
            continue;
        }
        if load_crate::has_keys_for_rust(written) {
            return Err(loader.error(
                written,
                "this entry has keys that choose or place tests in Rust, but no `rust`; add it",
            ));
        }
        if let Some(answers) = written.answers.as_ref().filter(|_| written.files.is_none()) {
            return Err(loader.error(
                answers,
                "`answers` names the outputs of `files`; add `files`, or remove it",
            ));
        }
        let data = match (&written.input, &written.files, &written.output) {
            (Some(input), None, output) => {
                vec![inline(loader, problem, group, input, output.as_ref())?]
            }
            (None, Some(pattern), None) => {
                load_files::tests(loader, pattern, written.answers.as_ref())?
            }
            _ => {
                return Err(loader.error(
                        written,
                        "a test has either `input` or `files`; with `files`, outputs go in `.ans` files",
                    ));
            }
        };
        let comparison = written.compare.as_ref().map(|compare| {
            if compare.checker.is_some() || compare.prefix {
                Err(loader.error(
                    compare,
                    "`checker` and `prefix` hold for all tests; move them to [compare]",
                ))
            } else {
                load_settings::comparison(loader, compare)
            }
        });
        let comparison = comparison.transpose()?;
        for data in data {
            require_an_answer(loader, problem, written, &data)?;
            let place = written.input.as_ref().map_or_else(
                || written.files.as_ref().map_or(written.place(), At::place),
                At::place,
            );
            let note = written.note.clone();
            let helper_args = written.args.clone();
            problem.written.push(WrittenTest {
                place,
                is_public,
                group,
                note,
                comparison,
                helper_args,
                hides_input: written.hide_input,
                shown_output: is_public
                    .then(|| load_files::shown_output(loader, &data))
                    .flatten(),
                surroundings: surroundings.clone(),
                data,
            });
        }
    }
    problem.generated = match &spec.generate {
        Some(blocks) => blocks
            .iter()
            .map(|written| block(loader, problem, written))
            .collect::<Loaded<_>>()?,
        None => default_blocks(spec, problem),
    };
    let model = problem.starter.as_ref().or(problem.reference_source());
    let landmarks = model
        .filter(|_| spec.crate_table.is_some())
        .map(load_crate::landmarks);
    if let Some(table) = &spec.crate_table
        && entries.is_empty()
        && problem.written.is_empty()
        && problem.generated.is_empty()
    {
        let model = problem.reference_source().or(model);
        entries.push(load_crate::default_entry(
            table,
            model,
            problem.surroundings.clone(),
        ));
    }
    if let Kind::Crate(exercise) = &mut problem.kind {
        exercise.entries = entries;
        exercise.landmarks = landmarks.unwrap_or_default();
    }
    count_tests(loader, spec, problem)
}

fn count_tests(loader: &Loader, spec: &Spec, problem: &Problem) -> Loaded<()> {
    let entries = problem.kind.rust_entries();
    let total = entries.len()
        + problem.written.len()
        + problem
            .generated
            .iter()
            .map(|block| block.count)
            .sum::<usize>();
    if !(1..=MAX_TESTS).contains(&total) {
        let message = match total {
            0 => "the problem has no tests; add [[examples]], [[tests]], or [constraints] \
                  and a [reference] to generate some"
                .to_owned(),
            _ => format!("the problem has {total} tests; the limit is {MAX_TESTS}"),
        };
        return Err(secrecy::error(
            loader.file,
            &Place(0..0),
            &message,
            &message,
        ));
    }
    let is_used = |id: GroupId| {
        entries.iter().any(|entry| entry.group == Some(id))
            || problem.written.iter().any(|t| t.group == Some(id))
            || problem.generated.iter().any(|b| b.group == id)
    };
    match spec
        .groups
        .iter()
        .enumerate()
        .find(|(at, _)| !is_used(GroupId(*at)))
    {
        Some((_, empty)) => Err(loader.error(
            &empty.name,
            "this group has no tests; name it in [[tests]] or [[generate]]",
        )),
        None => Ok(()),
    }
}

fn require_an_answer(
    loader: &Loader,
    problem: &Problem,
    written: &At<spec::Test>,
    data: &TestData,
) -> Loaded<()> {
    match data {
        _ if problem.reference.is_some() || !problem.kind.has_answers() => Ok(()),
        TestData::Inline { output: None, .. } => Err(loader.error(
            written,
            "this test has no answer; add its `output`, or a [reference]",
        )),
        TestData::Files {
            input,
            output: None,
        } => {
            let message = format!(
                "{} has no answer; add {}, `answers` or a [reference]",
                input.display(),
                input.with_extension("ans").display()
            );
            Err(loader.error(written, &message))
        }
        _ => Ok(()),
    }
}

fn inline(
    loader: &Loader,
    problem: &Problem,
    group: Option<GroupId>,
    input: &At<toml::Value>,
    output: Option<&At<toml::Value>>,
) -> Loaded<TestData> {
    let codec = problem.codec();
    let domain = problem.domain_of(group);
    let invalid = |at: &At<toml::Value>, what: &str, why: String| {
        secrecy::error(
            loader.file,
            &at.place(),
            &format!("this {what} does not have the declared types"),
            &why,
        )
    };
    let text = input.as_str().filter(|_| codec.signature().is_none());
    let values: Input = match (text, codec.typed()) {
        (Some(text), _) => codec.parse_input(domain, text),
        (None, Some(signature)) => notation::input_from_toml(signature, input),
        (None, None) => Err("a program's input is its stdin; put it in quotes".into()),
    }
    .map_err(|why| invalid(input, "input", why))?;
    if let Some(breach) = domain.and_then(|domain| domain.check(&values).err()) {
        let message = |how: &dyn std::fmt::Display| {
            format!("this input breaks a constraint: {how}; correct one of them")
        };
        return Err(secrecy::error(
            loader.file,
            &input.place(),
            &message(&breach.rule),
            &message(&breach),
        ));
    }
    let output = output.map(|output| match (codec.signature(), &**output) {
        (Some(_), written) => {
            let ty = codec.answer_type(&values);
            notation::answer_from_toml(&ty, input, written)
                .map(|value| wire::encode_value(&ty, &value))
                .map_err(|why| invalid(output, "output", why))
        }
        (None, toml::Value::String(text)) => Ok(text.clone().into_bytes()),
        (None, number @ toml::Value::Integer(_)) => Ok(format!("{number}\n").into_bytes()),
        (None, _) => Err(invalid(
            output,
            "output",
            "a program's output is text; put it in quotes".into(),
        )),
    });
    Ok(TestData::Inline {
        input: text.map_or_else(|| codec.store_input(&values), |text| text.into()),
        output: output.transpose()?,
    })
}

fn block(
    loader: &Loader,
    problem: &Problem,
    written: &At<spec::Generate>,
) -> Loaded<GeneratedBlock> {
    let group = hidden_group(loader, problem, written, written.group.as_ref())?;
    let wider = problem.domain_of(Some(group));
    let narrowed = written
        .constraints
        .as_ref()
        .map(|narrower| self::domain(loader, problem.codec(), wider, narrower));
    let domain = narrowed.transpose()?.or_else(|| wider.cloned());
    let generator = written
        .generator
        .as_ref()
        .map(|code| load_code::function(loader, code, problem.codec()))
        .transpose()?;
    if domain.is_none() && generator.is_none() {
        return Err(loader.error(
            written,
            "there is nothing to generate from; add [constraints] or a `generator`",
        ));
    }
    if problem.reference.is_none() && problem.kind.has_answers() {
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
        Some(_) => range_of_sizes(size).map_err(|why| loader.error(size, &why)),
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
    let can_answer = problem.reference.is_some() || !problem.kind.has_answers();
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
        })
    };
    (0..problem.groups.len())
        .filter(|_| can_answer)
        .map(GroupId)
        .filter_map(block)
        .collect()
}
