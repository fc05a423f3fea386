//! Loads a problem's own code: its reference, helpers and known solutions.

use std::path::{Path, PathBuf};

use rjudge_base::suggest;
use serde::Deserialize;

use super::loader::{Loaded, Loader, MAX_CODE_FILE};
use crate::files::owned_files::Purpose;
use crate::format::spec::{self, At};
use crate::format::versioned::with_suggestion;
use crate::model::codec::Codec;
use crate::model::helper::Helper;
use crate::model::problem::{KnownSolution, Reference};
use crate::model::verdict::Verdict;
use crate::solvers::Builtin;
use crate::submission::{self, MANIFEST, Source, tidy_path};
use crate::value::Type;

/// If `file` names a folder, its main file is the first of these names that exists.
const PROJECT_ROOTS: [&str; 4] = ["src/lib.rs", "src/main.rs", "lib.rs", "main.rs"];
const MAX_HELPER_FILES: usize = 200;

/// The code that a table gives by `file` or by `source`.
pub fn source<T>(
    loader: &Loader,
    table: &At<T>,
    file: &Option<At<String>>,
    text: &Option<At<String>>,
    purpose: Purpose,
) -> Loaded<Source> {
    match (file, text) {
        (Some(written), None) => {
            let path = PathBuf::from(loader.path(written));
            let mut roots = PROJECT_ROOTS.iter().map(|root| path.join(root));
            let root = roots
                .find(|root| loader.folder.has_file(root))
                .unwrap_or_else(|| path.clone());
            source_in_file(loader, written, &root, purpose, str::to_owned)
        }
        (None, Some(text)) => {
            // Blank lines in front make the compiler cite the right line of the problem file.
            let opens_with_break = loader.file.text[text.place().0].get(3..4) == Some("\n");
            let blank_lines = text.place().line_in(loader.file) - 1 + usize::from(opens_with_break);
            Ok(Source::new(
                &loader.file.name,
                "\n".repeat(blank_lines) + text,
            ))
        }
        _ => {
            let message =
                "the code must be given once; write either `file = \"…\"` or `source = '''…'''`";
            Err(loader.error(table, message))
        }
    }
}

/// The file at `path`, with its modules. `prepare` may change the text of each.
pub fn source_in_file(
    loader: &Loader,
    at: &At<String>,
    path: &Path,
    purpose: Purpose,
    prepare: fn(&str) -> String,
) -> Loaded<Source> {
    let prepared = |source: Source| Source {
        text: prepare(&source.text),
        ..source
    };
    let main = Source::new(&path.display().to_string(), loader.read(at, path, purpose)?);
    let read_module = |place: &str| {
        let module = tidy_path(&path.with_file_name(place));
        if place == MANIFEST || !loader.folder.has_file(&module) {
            return Ok(None);
        }
        loader.own(&module, purpose);
        Ok(Some(prepared(Source::new(
            place,
            loader.folder.read(&module, MAX_CODE_FILE)?,
        ))))
    };
    let mut source = submission::with_modules(prepared(main), read_module);
    if purpose == Purpose::Starting {
        source = source.and_then(|it| submission::with_commented_modules(it, read_module));
    }
    source.map_err(|error| {
        loader.error(
            at,
            &format!("cannot read the modules of {}: {error}", path.display()),
        )
    })
}

pub fn starter(loader: &Loader, code: &At<spec::Code>) -> Loaded<Source> {
    source(loader, code, &code.file, &code.source, Purpose::Starting)
}

pub fn reference(
    loader: &Loader,
    written: &At<spec::Reference>,
    codec: Codec,
) -> Loaded<Reference> {
    let Some(name) = &written.builtin else {
        return source(
            loader,
            written,
            &written.file,
            &written.source,
            Purpose::Judging,
        )
        .map(Reference::Source);
    };
    if written.file.is_some() || written.source.is_some() {
        return Err(loader.error(
            name,
            "there are two references; keep one of `builtin`, `file` and `source`",
        ));
    }
    let Some(builtin) = Builtin::ALL
        .into_iter()
        .find(|builtin| builtin.name == **name)
    else {
        let cure = suggest(name, Builtin::ALL.map(|builtin| builtin.name));
        return Err(loader.error(
            name,
            &format!("there is no built-in reference `{}`; {cure}", **name),
        ));
    };
    let fits = codec.signature().is_some_and(|signature| {
        matches!(&signature.inputs[..], [only] if only.ty.to_string() == builtin.parameter_type())
            && signature.answer_type(&[]) == Type::Bool
    });
    if !fits {
        let needed = format!("fn name(input: {}) -> bool", builtin.parameter_type());
        return Err(loader.error(
            name,
            &format!("this reference does not fit the signature; it needs `{needed}`"),
        ));
    }
    Ok(Reference::Builtin(builtin))
}

/// Refuses Rust code that would have to take inputs which have no Rust type.
fn require_rust_types(loader: &Loader, code: &At<spec::Code>, codec: Codec) -> Loaded<()> {
    if codec.has_method_calls() {
        let message = "a design problem's calls have no Rust type to pass to this code; use constraints or written tests";
        return Err(loader.error(code, message));
    }
    Ok(())
}

pub fn rust(loader: &Loader, code: &At<spec::Code>) -> Loaded<Source> {
    if code.protocol.is_some() || !code.args.is_empty() {
        let message = "`protocol` and `args` are for a checker or an interactor in another language; remove them";
        return Err(loader.error(code, message));
    }
    source(loader, code, &code.file, &code.source, Purpose::Judging)
}

/// Code that can only be a Rust function of the inputs.
pub fn function(loader: &Loader, code: &At<spec::Code>, codec: Codec) -> Loaded<Source> {
    require_rust_types(loader, code, codec)?;
    rust(loader, code)
}

pub fn checker(loader: &Loader, code: &At<spec::Code>, codec: Codec) -> Loaded<Helper> {
    if code.protocol.is_some() && !codec.is_text() {
        return Err(loader.error(
            code,
            "this protocol is for programs that read stdin; write the checker in Rust",
        ));
    }
    require_rust_types(loader, code, codec)?;
    helper(loader, code)
}

/// A checker or an interactor, in Rust or in another language.
pub fn helper(loader: &Loader, code: &At<spec::Code>) -> Loaded<Helper> {
    let is_foreign = code
        .file
        .as_ref()
        .is_some_and(|path| !path.to_lowercase().ends_with(".rs"));
    match (code.protocol, &code.file, &code.source) {
        (Some(protocol), Some(path), None) => Ok(Helper::Foreign {
            protocol,
            files: foreign_files(loader, path)?,
            args: code.args.clone(),
        }),
        (None, ..) if !is_foreign => rust(loader, code).map(Helper::Rust),
        _ => {
            let message = "a program in another language needs `file` and `protocol`; \
                           set `protocol` to \"icpc\" or \"testlib\"";
            Err(loader.error(code, message))
        }
    }
}

/// The files of a program in another language, by their paths from the program's own folder.
fn foreign_files(loader: &Loader, written: &At<String>) -> Loaded<Vec<(PathBuf, Vec<u8>)>> {
    let path = loader.path(written);
    let root = Path::new(&path);
    let (base, paths) = if loader.folder.has_file(root) {
        // A single file still needs the headers beside it, such as testlib.h.
        let base = root.parent().unwrap_or(root);
        let pattern = Path::new(&glob::Pattern::escape(&base.to_string_lossy())).join("*.h");
        let headers = loader
            .folder
            .glob(&pattern.to_string_lossy())
            .unwrap_or_default();
        (base, [vec![root.to_owned()], headers].concat())
    } else {
        (root, loader.files_below(&path))
    };
    if !(1..=MAX_HELPER_FILES).contains(&paths.len()) {
        let message = format!(
            "found {} files here; name a file, or a folder of at most {MAX_HELPER_FILES}",
            paths.len()
        );
        return Err(loader.error(written, &message));
    }
    let base = tidy_path(base);
    let file = |found: &PathBuf| {
        let name = found
            .strip_prefix(&base)
            .ok()
            .or(found.file_name().map(Path::new))
            .unwrap_or(found);
        Ok((
            name.to_owned(),
            loader.read(written, found, Purpose::Judging)?,
        ))
    };
    paths.iter().map(file).collect()
}

pub fn solution(loader: &Loader, written: &At<spec::Solution>) -> Loaded<KnownSolution> {
    let listed = written
        .verdict
        .as_array()
        .map_or(std::slice::from_ref(&*written.verdict), Vec::as_slice);
    let verdicts: Result<Vec<Verdict>, _> =
        listed.iter().cloned().map(Verdict::deserialize).collect();
    let file_name = written
        .file
        .as_ref()
        .and_then(|path| Path::new(&**path).file_name());
    let name = written
        .name
        .clone()
        .or(file_name.map(|name| name.to_string_lossy().into_owned()));
    Ok(KnownSolution {
        name: name.unwrap_or_else(|| {
            format!(
                "the solution at line {}",
                written.place().line_in(loader.file)
            )
        }),
        source: source(
            loader,
            written,
            &written.file,
            &written.source,
            Purpose::Verifying,
        )?,
        verdicts: verdicts.map_err(|error| {
            loader.error(&written.verdict, &with_suggestion(error.message(), ""))
        })?,
        score: written.score,
    })
}
