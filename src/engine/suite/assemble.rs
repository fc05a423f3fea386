//! Puts a problem's cases together, or takes them from the cache.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::stream::{self, StreamExt};
use rjudge_base::text;
use rjudge_problem::value::{Value, notation, wire};
use rjudge_problem::{Fault, GroupId, Problem, TestData, WrittenTest};

use super::case::{Case, Origin};
use super::generation::generate;
use super::oracle::{self, Oracle};
use super::pack::Pack;
use crate::build::Builder;
use crate::run::Blob;

pub async fn cases(oracle: &impl Oracle, builder: &Builder) -> Result<Vec<Case>, Fault> {
    let key = builder.key("suite", &[oracle.problem().fingerprint()?.as_bytes()]);
    if let Some(cases) = builder
        .cache()
        .open(&key)
        .and_then(|(file, length)| Pack::read(file, length))
    {
        return Ok(cases);
    }
    let pack = Pack::new()?;
    let cases = make_suite(oracle, &pack).await?;
    pack.finish(&cases)?;
    builder.cache().put_file(&key, pack.file());
    Ok(cases)
}

async fn make_suite(oracle: &impl Oracle, pack: &Pack) -> Result<Vec<Case>, Fault> {
    let problem = oracle.problem();
    let written =
        stream::iter(0..problem.written.len()).map(|position| written_case(oracle, pack, position));
    let mut written = written.buffered(oracle.runner().jobs());
    let mut cases = Vec::new();
    while let Some(case) = written.next().await {
        cases.push(case?);
    }
    let total = problem.generated.iter().map(|block| block.count).sum();
    let made = AtomicUsize::new(0);
    let on_made = || oracle.on_generated(made.fetch_add(1, Ordering::Relaxed) + 1, total);
    for (position, block) in problem.generated.iter().enumerate() {
        let in_group = cases.iter().filter(|case| case.group == Some(block.group));
        let taken: HashSet<blake3::Hash> = in_group
            .map(|case| case.input.hash())
            .collect::<io::Result<_>>()?;
        cases.extend(generate(oracle, pack, position, taken, &on_made).await?);
    }
    let is_empty = |group: GroupId| !cases.iter().any(|case| case.group == Some(group));
    // A group with written tests has some, so only a generated block can leave one empty.
    match problem.generated.iter().find(|block| is_empty(block.group)) {
        Some(block) => {
            let message = "no input keeps these constraints and the problem's, so there are no tests; widen them";
            Err(problem.error_at(&block.place, message).into())
        }
        None => Ok(cases),
    }
}

async fn written_case(oracle: &impl Oracle, pack: &Pack, position: usize) -> Result<Case, Fault> {
    let problem = oracle.problem();
    let test = &problem.written[position];
    let (input, stated) = match &test.data {
        TestData::Inline { input, output } => (
            pack.add(&input[..])?,
            output
                .as_deref()
                .map(|output| pack.add(output))
                .transpose()?,
        ),
        TestData::Files { input, output } => {
            load_files(problem, test, pack, input, output.as_deref())?
        }
    };
    pack.check_size(problem, &test.place, "use fewer or smaller ones")?;
    let expected = stated.clone().map_or_else(|| pack.add(io::empty()), Ok)?;
    let mut case = Case {
        origin: Origin::Written(position),
        is_public: test.is_public,
        group: test.group,
        input,
        expected,
    };
    if problem.reference.is_none() || !problem.kind.has_answers() {
        return Ok(case);
    }
    case.expected = pack.add(oracle::expected(oracle, &case, &test.place).await?.reader())?;
    if let Some(stated) = stated
        && let Some(objection) = oracle.objection(&case, &stated).await?
    {
        let has_floats = case.answer_type(problem)?.has_floats();
        let or = if has_floats {
            ", or set `tolerance` under [compare]"
        } else {
            ""
        };
        let message = format!(
            "the stated output differs from the reference's answer; correct one of them{or}"
        );
        let error = problem.error_at(&test.place, &message);
        let how = format!(
            "{}: taking the reference as right, {}",
            case.source(problem),
            objection
        );
        return Err(error.and(&how, !test.is_public).into());
    }
    Ok(case)
}

/// Copies a test's files into the pack in their stored form, and holds the input to the constraints.
fn load_files(
    problem: &Problem,
    test: &WrittenTest,
    pack: &Pack,
    input: &Path,
    output: Option<&Path>,
) -> Result<(Blob, Option<Blob>), Fault> {
    let copy = |path: &Path| {
        let file = problem.folder.open(path).map_err(|error| {
            problem.error_at(
                &test.place,
                &format!("cannot read {}: {error}", path.display()),
            )
        })?;
        Ok::<Blob, Fault>(pack.append(|pack| text::copy_normalised(file, pack))?)
    };
    let input_text = copy(input)?;
    let output_text = output.map(copy).transpose()?;
    let codec = problem.codec();
    let domain = problem.domain_of(test.group);
    if codec.typed().is_none() {
        return Ok((input_text, output_text));
    }
    let invalid = |path: &Path, what: &str, why: &str| {
        problem
            .error_at(&test.place, &format!("{} {what}", path.display()))
            .and(why, !test.is_public)
    };
    let text = |path: &Path, blob: &Blob| {
        Ok::<String, Fault>(
            text::decode(&blob.bytes()?)
                .map_err(|error| invalid(path, &format!("cannot be read: {error}"), ""))?,
        )
    };
    let values: Vec<Value> = codec
        .parse_input(domain, &text(input, &input_text)?)
        .map_err(|why| invalid(input, "does not have the declared types", &why.to_string()))?;
    if let Some(breach) = domain.and_then(|domain| domain.check(&values).err()) {
        return Err(invalid(
            input,
            &format!("breaks a constraint: {}", breach.rule),
            &breach.to_string(),
        )
        .into());
    }
    if codec.is_text() {
        return Ok((input_text, output_text));
    }
    let ty = codec.answer_type(&values);
    let answer = output.zip(output_text).map(|(path, blob)| {
        let answer = notation::parse(&ty, &text(path, &blob)?)
            .map_err(|why| invalid(path, "does not have the declared type", &why.to_string()))?;
        Ok::<Blob, Fault>(pack.add(&wire::encode_value(&ty, &answer)[..])?)
    });
    Ok((
        pack.add(&codec.store_input(&values)[..])?,
        answer.transpose()?,
    ))
}
