//! Adds to a starter and a solution what lies outside their library: programs, and other crates.

use std::collections::BTreeMap;
use std::path::Path;

use rjudge_base::Mistake;
use rjudge_problem::submission::{self, PackageFiles, Source, helper_crates};

use super::original::{Member, Package};
use super::tree::{beside, stem_of};
use super::unit_tests;

/// The main file of each program by its name, from the folder of the package's own main file. The
/// path is `None` if that file itself is the program.
pub type Programs = BTreeMap<String, Option<String>>;

/// The programs that Cargo builds for `package`.
pub fn of(package: &Package) -> Programs {
    let Package {
        tree,
        manifest,
        root,
    } = package;
    let mut names: BTreeMap<&str, String> = BTreeMap::new();
    for place in tree
        .places()
        .filter(|_| manifest.get(&["package", "autobins"]) != Some(&false.into()))
    {
        let name = place.strip_prefix("src/bin/");
        let name = name.and_then(|it| it.strip_suffix("/main.rs").or(it.strip_suffix(".rs")));
        let name = name.filter(|it| !it.contains('/'));
        let name = name.or(manifest
            .text(&["package", "name"])
            .filter(|_| place == "src/main.rs"));
        names.extend(name.map(|name| (place, name.to_owned())));
    }
    for target in manifest.targets("bin") {
        let text = |key: &str| target.get(key)?.as_str();
        let place = text("path").map(|it| it.trim_start_matches("./"));
        if let Some(place) = place.filter(|it| tree.has(it)) {
            names.insert(
                place,
                text("name").map_or_else(|| stem_of(place), str::to_owned),
            );
        }
    }
    let folder = Path::new(root).with_file_name("");
    let program = |(place, name): (&str, String)| {
        let path = Path::new(place).strip_prefix(&folder).ok()?;
        Some((name, (place != root).then(|| path.display().to_string())))
    };
    names.into_iter().filter_map(program).collect()
}

/// `source`, which is the crate of `package`, with the files of `programs`.
pub fn add(source: Source, package: &Package, programs: &Programs) -> Result<Source, Mistake> {
    let wanted = PackageFiles {
        programs: programs.values().flatten().cloned().collect(),
        ..PackageFiles::default()
    };
    let read = |path: &str| {
        let place = beside(&package.root, path);
        let text = package.tree.has(&place).then(|| package.tree.text(&place));
        let text = text.transpose().map_err(std::io::Error::other)?;
        Ok(text.map(|text| Source::new(path, text)))
    };
    submission::with_package_files(source, &wanted, &[], read)
        .map_err(|error| error.to_string().into())
}

/// `source` with the package that `side` chooses of each of `members`. Their tests are left out,
/// because they belong to the members' own problems, where they may be hidden.
pub fn with_members(
    source: Source,
    members: &[Member],
    side: fn(&Member) -> &Package,
) -> Result<Source, Mistake> {
    let mut crates = Vec::new();
    for member in members {
        let package = side(member);
        let mut code =
            unit_tests::with_test_files_inline(&package.tree, package.tree.source(&package.root)?)?;
        let modules = unit_tests::test_modules(&code);
        for file in code.rust_files() {
            let here = modules.iter().filter(|it| it.file == file);
            *code.text_mut(file) = unit_tests::cut(
                code.text_of(file),
                here.flat_map(|it| it.ranges.clone()).collect(),
            );
        }
        crates.push((member.name.clone(), code));
    }
    Ok(helper_crates::joined(source, crates))
}
