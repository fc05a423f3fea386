//! Compiles a unit: from the cache or anew, in the right edition, and with the quickest link.

use std::fs::File;
use std::sync::{Arc, OnceLock};

use super::incremental::Session;
use super::layout::Area;
use super::platform::PLATFORM;
use super::rustc_call::{Attempt, Call, Stage};
pub use super::rustc_call::{Compiled, Refusal};
use rjudge_base::{Bytes, HostError};
use rjudge_problem::submission::Source;
use rjudge_problem::{BuildSettings, Edition};
use rjudge_sandbox::MemoryFile;

use super::unit::{Library, Product, Unit};
use super::{crates, editions};
use crate::build::builder::{Builder, GENEROUS_TIME};
use crate::build::diagnostics::messages::Diagnostics;
use crate::build::program::executable::Link;
use crate::build::quick_link;

/// The file of the judge's own code in a unit. No edition is to blame for an error in it.
pub const GLUE_FILE: &str = "__glue.rs";
/// A cache entry of this kind records that the toolchain cannot build the quick link's base.
const NO_BASE: &str = "no-base";
const LEAST_CACHE_FOR_BASE: Bytes = Bytes::mib(16);

/// Compiles `unit` in a fresh folder, past the cache.
pub async fn compile(builder: &Builder, unit: &Unit<'_>) -> Result<Attempt, HostError> {
    let mut attempt = compile_and_link(builder, unit).await?;
    let left_crates_out = unit.crates().next().is_some() && !crates::may_use_a_crate(unit);
    if left_crates_out && matches!(&attempt, Err(Refusal::Errors(errors)) if errors.lack_a_crate())
    {
        let with_crates = Unit {
            needs_crates: true,
            ..unit.clone()
        };
        attempt = compile_up_to(builder, &with_crates, Stage::Finished).await?;
    }
    match &attempt {
        // Without its libraries, the compiler blames the first line of code that needs them.
        Err(Refusal::Errors(errors)) if errors.blame_code() => check_toolchain(builder).await?,
        Err(Refusal::Errors(_)) => prove_toolchain(builder).await?,
        _ => {}
    }
    Ok(attempt)
}

/// Compiles `unit`, unless the cache has it. A refusal is not kept, as the host may be behind it.
pub async fn compile_cached(builder: &Builder, unit: &Unit<'_>) -> Result<Attempt, HostError> {
    let key = builder.key("unit", &[unit.hash().as_bytes()]);
    if let Some(entry) = builder.cache().get(&key)
        && let Ok(((stderr, edition, uses_crates, link), bytes)) =
            postcard::take_from_bytes::<(String, Edition, bool, Link)>(&entry)
        && can_load(builder, &link).await
    {
        let diagnostics = Diagnostics::parse(&stderr);
        return Ok(Ok(Compiled {
            bytes: bytes.to_vec(),
            objects: Vec::new(),
            diagnostics,
            stderr,
            edition,
            uses_crates,
            link,
        }));
    }
    let attempt = Box::pin(compile(builder, unit)).await?;
    if let Ok(compiled) = &attempt {
        let start = postcard::to_stdvec(&(
            &compiled.stderr,
            compiled.edition,
            compiled.uses_crates,
            &compiled.link,
        ));
        builder
            .cache()
            .put_joined(&key, &start.unwrap_or_default(), &compiled.bytes);
    }
    Ok(attempt)
}

/// Whether a program from the cache can still be loaded.
pub async fn can_load(builder: &Builder, link: &Link) -> bool {
    match link {
        Link::Ordinary => true,
        Link::Quick(patch) => {
            // This lets the caller start its launchers, which then set up while the base is read.
            tokio::task::yield_now().await;
            base(builder).await.is_ok_and(|it| patch.fits(&it))
        }
    }
}

/// Makes an executable of compiled bytes. A link from the cache must first pass [`can_load`].
pub async fn load(builder: &Builder, link: &Link, bytes: &[u8]) -> Result<Arc<File>, HostError> {
    let file = match link {
        Link::Ordinary => MemoryFile::executable(bytes)?,
        Link::Quick(patch) => {
            MemoryFile::executable_from(&patch.pieces(&base(builder).await?, bytes))?
        }
    };
    Ok(Arc::new(file))
}

/// Uses the quick link where it can, and else the system's linker.
async fn compile_and_link(builder: &Builder, unit: &Unit<'_>) -> Result<Attempt, HostError> {
    // A failed quick link costs a second compile. Its cause, such as a test's own allocator, is
    // usually still there after an edit, so the failure is remembered.
    let failure = unit
        .history
        .map(|it| builder.key("no-quick-link", &[it.as_bytes()]));
    if suits_quick_link(builder, unit)
        && failure.and_then(|key| builder.cache().get(&key)).is_none()
    {
        if let Some(attempt) = Box::pin(link_quickly(builder, unit)).await? {
            return Ok(attempt);
        }
        if let Some(key) = failure {
            builder.cache().put(&key, &[]);
        }
    }
    compile_up_to(builder, unit, Stage::Finished).await
}

fn suits_quick_link(builder: &Builder, unit: &Unit) -> bool {
    let is_plain_program = unit.product != Product::Library
        && unit.probe.is_none()
        && unit.variant.flags().is_empty()
        && !unit.may_name_foreign_code()
        && !crates::are_linked(unit);
    is_plain_program && may_link_quickly(builder)
}

/// Whether plain programs get the quick link, and with it fork servers. This builds the base.
pub async fn links_quickly(builder: &Builder) -> bool {
    may_link_quickly(builder)
        && base(builder)
            .await
            .is_ok_and(|it| quick_link::Base::parse(&it).is_some())
}

fn may_link_quickly(builder: &Builder) -> bool {
    // Building the base costs more than it saves for one program, so a cache must keep it.
    quick_link::IS_SUPPORTED
        && builder.takes_shortcuts()
        && builder.cache().folder.is_ok()
        && builder.cache().limit >= LEAST_CACHE_FOR_BASE
        && builder.cache().get(&builder.key(NO_BASE, &[])).is_none()
}

/// Returns `None` if only the ordinary link can tell what comes of `unit`.
async fn link_quickly(builder: &Builder, unit: &Unit<'_>) -> Result<Option<Attempt>, HostError> {
    // The base is read while the compiler runs.
    let base_bytes = OnceLock::new();
    let read_base = async {
        let bytes = base(builder).await.ok()?;
        quick_link::Base::parse(base_bytes.get_or_init(|| bytes))
    };
    let compile = compile_up_to(builder, unit, Stage::Object);
    let (attempt, base) = tokio::join!(biased; compile, read_base);
    let object = match attempt? {
        Ok(object) => object,
        Err(Refusal::Errors(found)) if !found.blame_code() => return Ok(None),
        refused => return Ok(Some(refused)),
    };
    let libraries: Vec<&Library> = unit.all_libraries().collect();
    let linked = base.and_then(|base| quick_link::link(&base, &object.objects, &libraries));
    Ok(linked.map(|(patch, bytes)| {
        Ok(Compiled {
            bytes,
            objects: Vec::new(),
            link: Link::Quick(patch),
            ..object
        })
    }))
}

/// Returns the base of the quick link, which is empty if this toolchain cannot build it.
pub async fn base(builder: &Builder) -> Result<Arc<Vec<u8>>, HostError> {
    let make = async {
        let settings = BuildSettings::default();
        let unit = quick_link::base_unit(&settings);
        let attempt = compile_up_to(builder, &unit, Stage::Finished).await?;
        let bytes = match attempt {
            Ok(compiled) => quick_link::with_id(compiled.bytes),
            Err(Refusal::Errors(_)) => Vec::new(),
            // The next run may have more luck, so this is not recorded.
            Err(Refusal::TooCostly(cost)) => {
                return Err(HostError(format!("the base passed the limit of {cost}")));
            }
        };
        if quick_link::Base::parse(&bytes).is_none() {
            builder.cache().put(&builder.key(NO_BASE, &[]), &[]);
        }
        Ok(bytes)
    };
    builder
        .shared(builder.key("base", &[]), Box::pin(make))
        .await
}

/// Builds incrementally where it can. Damaged work from an earlier build can make the compiler fail,
/// so any failure but an error in the code is tried again without that work.
async fn compile_up_to(
    builder: &Builder,
    unit: &Unit<'_>,
    stage: Stage,
) -> Result<Attempt, HostError> {
    if let Some(session) = Session::begin(builder, unit) {
        let attempt = compile_in_some_edition(builder, unit, stage, Some(&session)).await;
        let stands = match &attempt {
            Ok(Ok(_)) => true,
            // A crate's macros cannot be loaded from a cache on a file system that runs no programs.
            Ok(Err(Refusal::Errors(found))) => found.blame_code() && !crates::are_linked(unit),
            Ok(Err(Refusal::TooCostly(_))) | Err(_) => false,
        };
        if stands {
            session.keep();
            return attempt;
        }
    }
    compile_in_some_edition(builder, unit, stage, None).await
}

async fn compile_in_some_edition(
    builder: &Builder,
    unit: &Unit<'_>,
    stage: Stage,
    session: Option<&Session>,
) -> Result<Attempt, HostError> {
    let mut call = Call::prepare(builder, unit, stage, session).await?;
    let newer = call.run(unit.edition.unwrap_or(Edition::Rust2024)).await?;
    let (Err(Refusal::Errors(found)), None) = (&newer, unit.edition) else {
        return Ok(newer);
    };
    let is_sure = builder.takes_shortcuts() && !editions::may_differ_in_2021(unit, found);
    if is_sure || lie_only_in_glue(found) {
        return Ok(newer);
    }
    Ok(match call.run(Edition::Rust2021).await? {
        // The edition with fewer errors is most likely the one that the author had in mind.
        Err(Refusal::Errors(older))
            if older.errors.len() > found.errors.len() || older.mention("2024") =>
        {
            newer
        }
        older => older,
    })
}

fn lie_only_in_glue(found: &Diagnostics) -> bool {
    let spans = found.errors.iter().flat_map(|error| &error.spans);
    let mut primary = spans.filter(|span| span.is_primary).peekable();
    primary.peek().is_some() && primary.all(|span| span.file_name.ends_with(GLUE_FILE))
}

/// Compiles the judge's own code, whose failure is the host's fault.
pub async fn must_compile(
    builder: &Builder,
    unit: &Unit<'_>,
    what: &str,
    cure: &str,
) -> Result<Vec<u8>, HostError> {
    let why = match compile_up_to(builder, unit, Stage::Finished).await? {
        Ok(compiled) => return Ok(compiled.bytes),
        Err(Refusal::Errors(errors)) => errors.summary(),
        Err(Refusal::TooCostly(cost)) => format!("it passed the limit of {cost}"),
    };
    Err(HostError(format!(
        "{} cannot build {what}; {cure}\n{why}",
        builder.toolchain().version
    )))
}

/// Proves the toolchain, unless that was done since its files last changed.
pub async fn check_toolchain(builder: &Builder) -> Result<(), HostError> {
    let key = builder.key("sound", &[builder.toolchain().stamp_of_files().as_bytes()]);
    let prove = async { prove_toolchain(builder).await.map(|()| Vec::new()) };
    builder.shared(key, Box::pin(prove)).await.map(drop)
}

/// Compiles and links an empty program that needs the libraries of tests too, past the cache.
pub async fn prove_toolchain(builder: &Builder) -> Result<(), HostError> {
    let settings = BuildSettings {
        edition: Some(Edition::Rust2024),
        ..BuildSettings::default()
    };
    let source = Source::new(
        "empty.rs",
        "#![feature(test)] extern crate test; fn main() {}",
    );
    let unit = Unit {
        is_unstable: true,
        ..Unit::new(
            "empty",
            Product::Program,
            Area::Solution,
            &source,
            &settings,
            GENEROUS_TIME,
        )
    };
    let cure = format!(
        "install the toolchain again, or if only linking fails, {}",
        PLATFORM.linker_cure
    );
    must_compile(
        builder,
        &unit,
        "even an empty program with its linker",
        &cure,
    )
    .await
    .map(drop)
}
