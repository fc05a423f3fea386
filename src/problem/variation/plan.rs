//! Reads all the tests of a problem, and makes the templates for them.
//!
//! Only the compiler knows whether a template is sound. So the caller tries the most general ones
//! first, and asks for narrower ones in the place of those that do not compile.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::grouping::{self, Group, Test};
use super::parts::parts;
use super::reading::{self, Import};
use super::secrets::{self, Secrets};
use super::shapes::shape::{Alternative, Arrays, Evidence, Shape};
use super::showing::ShownType;
use super::template::{Expectations, Template};
use super::term::{Brackets, HOLE, Role, is_capitalised, words};
use crate::submission::Source;
use crate::submission::pieces::{self, PieceRole};
use crate::value::Value;

/// Each template adds to the time of a build.
const MAX_GROUPS: usize = 20;
const MAX_TEMPLATES_OF_A_GROUP: usize = 4;
const ARRAYS: [Arrays; 3] = [
    &[],
    &[Brackets::Array],
    &[Brackets::Array, Brackets::Slice, Brackets::MutableSlice],
];

/// A batch of tests.
pub struct TestFile<'a> {
    pub source: &'a Source,
    /// The module of `source` in which the tests' paths start.
    pub top: Vec<String>,
    pub tests: &'a [String],
    pub is_public: bool,
    /// The position of the file in whose scope its templates go.
    pub host: usize,
}

pub struct Material<'a> {
    /// The public ones come first.
    pub files: Vec<TestFile<'a>>,
    /// For each host, the path of the module that `super` means in it.
    pub parents: Vec<String>,
    /// The names of the crate's items that any test uses.
    pub api: BTreeSet<String>,
    pub crate_name: &'a str,
    pub reference: &'a Source,
    pub statement: String,
    /// The code that students can read, and the code that they cannot.
    pub public_code: Vec<&'a str>,
    pub hidden_code: Vec<&'a str>,
}

/// Names one template of a plan.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TemplateId {
    group: usize,
    /// The one member that it is made from, if it is not made from all.
    member: Option<usize>,
    /// A position in [`ARRAYS`].
    arrays: usize,
}

pub struct Plan {
    pub types: Vec<ShownType>,
    tests: Vec<Test>,
    groups: Vec<Group>,
    api: BTreeSet<String>,
    /// The imports at the top of each host.
    imports: Vec<Vec<Import>>,
    parents: Vec<String>,
    /// The names of the reference's traits.
    traits: BTreeSet<String>,
    stated_numbers: Vec<i128>,
    stated_texts: Vec<String>,
    expectations: Arc<Expectations>,
}

/// The lines of a statement, and what it has in backticks or quotes.
fn quotations(statement: &str) -> impl Iterator<Item = String> {
    let lines = statement
        .lines()
        .map(|it| it.trim_start_matches(['>', '-', '*', ' ']).trim_end());
    let quoted = ['`', '"']
        .into_iter()
        .flat_map(|mark| statement.split(mark).skip(1).step_by(2));
    quoted
        .chain(lines)
        .filter(|it| !it.is_empty())
        .map(str::to_owned)
}

fn answers(tests: &[Test], words: &BTreeSet<String>) -> BTreeSet<(String, bool)> {
    let mut answers = BTreeSet::from([("<".to_owned(), true), ("<".to_owned(), false)]);
    for statement in tests.iter().flat_map(|it| &it.read.body.statements) {
        if let Role::Truth { question, answer } = &statement.role {
            answers.insert((question.clone(), *answer));
        }
    }
    let shown_by = [
        ("Ok", "is_ok", true),
        ("unwrap", "is_ok", true),
        ("Err", "is_ok", false),
        ("Err", "Err", true),
        ("Some", "is_some", true),
        ("unwrap", "is_some", true),
        ("None", "is_some", false),
    ];
    let shown = shown_by.into_iter().filter(|it| words.contains(it.0));
    answers.extend(shown.map(|(_, question, answer)| (question.to_owned(), answer)));
    answers
}

impl Plan {
    pub fn new(material: Material) -> Self {
        let Material {
            api, public_code, ..
        } = &material;
        let secrets = Secrets::new(&material.hidden_code, public_code, &material.statement, api);
        let mut imports = vec![Vec::new(); material.parents.len()];
        let mut tests = Vec::new();
        for file in &material.files {
            let (read, at_top) = reading::read_file(file.source, &file.top, file.tests, api);
            if file.is_public {
                imports[file.host].clone_from(&at_top);
            }
            for mut read in read {
                if !file.is_public {
                    read.items.clear();
                    read.imports.extend(at_top.iter().cloned());
                    read.imports
                        .retain(|it| is_plain_import(it, material.crate_name, &secrets));
                }
                let (is_public, host) = (file.is_public, file.host);
                tests.push(Test {
                    read,
                    is_public,
                    host,
                });
            }
        }
        let words: BTreeSet<String> = tests.iter().flat_map(|it| it.read.words.clone()).collect();
        let mut groups = grouping::groups(&tests, api, &secrets);
        groups.sort_by_key(|it| std::cmp::Reverse(it.members.len()));
        groups.truncate(MAX_GROUPS);
        let written = public_code.iter().flat_map(|it| secrets::literals(it).1);
        let numbers = secrets::numbers_in(&material.statement).filter_map(|it| it.try_into().ok());
        Self {
            types: ShownType::all(material.reference, api, &words),
            traits: (pieces::pieces(material.reference, &[]).into_iter())
                .filter_map(|it| it.name.filter(|_| it.role == PieceRole::Trait))
                .collect(),
            stated_numbers: BTreeSet::from_iter(numbers).into_iter().collect(),
            stated_texts: quotations(&material.statement).chain(written).collect(),
            expectations: Arc::new(Expectations {
                answers: answers(&tests, &words),
                secrets,
            }),
            tests,
            groups,
            imports,
            api: material.api,
            parents: material.parents,
        }
    }

    /// The names of the crate's items in the test with this path.
    pub fn api_of(&self, path: &str) -> BTreeSet<String> {
        let tests = self.tests.iter().filter(|it| it.read.path == path);
        tests.flat_map(|it| &it.read.words & &self.api).collect()
    }

    /// The names of the crate's items in the tests that give templates for the file `host`.
    pub fn api_in(&self, host: usize) -> BTreeSet<String> {
        let groups = self.groups.iter().filter(|it| it.host == host);
        let tests = groups
            .flat_map(|it| &it.members)
            .map(|it| &self.tests[it.test]);
        tests.flat_map(|it| &it.read.words & &self.api).collect()
    }

    /// The most general templates for the file `host`.
    pub fn first_choices(&self, host: usize) -> Vec<TemplateId> {
        let groups = (0..self.groups.len()).filter(|it| self.groups[*it].host == host);
        groups
            .map(|group| TemplateId {
                group,
                member: None,
                arrays: 0,
            })
            .collect()
    }

    /// The templates to try if `id` does not compile.
    pub fn instead_of(&self, id: TemplateId) -> Vec<TemplateId> {
        let members = &self.groups[id.group].members;
        match id.member {
            None if id.arrays == 0 => vec![TemplateId { arrays: 1, ..id }],
            None => {
                let mut seen = BTreeSet::new();
                let is_new = |it: &usize| {
                    seen.insert(BTreeSet::from_iter(
                        members[*it].statements.iter().map(|it| &it.form.code),
                    ))
                };
                let different = (0..members.len())
                    .filter(is_new)
                    .take(MAX_TEMPLATES_OF_A_GROUP);
                different
                    .map(|it| TemplateId {
                        member: Some(it),
                        arrays: 0,
                        ..id
                    })
                    .collect()
            }
            Some(_) if id.arrays + 1 < ARRAYS.len() => vec![TemplateId {
                arrays: id.arrays + 1,
                ..id
            }],
            Some(_) => Vec::new(),
        }
    }

    /// The names of the crate's items that `source` does not have at all.
    pub fn lacking_in(&self, source: &Source) -> BTreeSet<String> {
        let files = source.rust_files().map(|it| source.text_of(it));
        let present: BTreeSet<&str> = files.flat_map(words).collect();
        let lacking = self.api.iter().filter(|it| !present.contains(it.as_str()));
        lacking.cloned().collect()
    }

    /// They do without the items that are `lacking`, as far as they can.
    pub fn templates(&self, ids: &[TemplateId], lacking: &BTreeSet<String>) -> Vec<Template> {
        let mut examples: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for test in &self.tests {
            for hole in test
                .read
                .body
                .statements
                .iter()
                .flat_map(|it| &it.form.holes)
            {
                examples
                    .entry(&hole.key)
                    .or_default()
                    .push((&hole.term, test.is_public));
            }
        }
        let evidence = Evidence {
            examples,
            secrets: &self.expectations.secrets,
            stated_numbers: &self.stated_numbers,
            stated_texts: &self.stated_texts,
        };
        ids.iter()
            .map(|id| self.template(*id, &evidence, lacking))
            .collect()
    }

    fn may_be_implicit(&self, Import { path, name }: &Import) -> bool {
        let is_foreign = !self.api.contains(name) && !path.starts_with("std::collections");
        name == "*"
            || name == "_"
            || self.traits.contains(name)
            || (is_capitalised(name) && is_foreign)
    }

    fn template<'a>(
        &'a self,
        id: TemplateId,
        evidence: &Evidence<'a>,
        lacking: &BTreeSet<String>,
    ) -> Template {
        let group = &self.groups[id.group];
        let members = id
            .member
            .map_or(&group.members[..], |it| &group.members[it..=it]);
        let parts = parts(members, id.member.is_some());
        let shapes = Vec::from_iter(
            parts
                .iter()
                .map(|it| it.shape(evidence, ARRAYS[id.arrays], lacking)),
        );
        let public = (0..members.len()).filter(|it| self.tests[members[*it].test].is_public);
        let seed = |member: usize| {
            let values = parts
                .iter()
                .zip(&shapes)
                .map(|(part, shape)| part.value(shape, member));
            Some(Value::Call(0, values.collect::<Option<_>>()?))
        };
        let mut seeds: Vec<Value> = public.filter_map(seed).collect();
        let tests = || members.iter().map(|it| &self.tests[it.test].read);
        let at_top = &self.imports[group.host];
        let is_at_top = |import: &Import| {
            let glob = import
                .path
                .strip_suffix(&import.name)
                .map(|it| format!("{it}*"));
            at_top
                .iter()
                .any(|it| it == import || Some(&it.path) == glob.as_ref())
        };
        let imports: BTreeSet<Import> = tests()
            .flat_map(|it| it.imports.clone())
            .filter(|it| !is_at_top(it))
            .collect();
        let first = &self.tests[members[0].test].read;
        let mut template = Template {
            host: group.host,
            api: tests().flat_map(|it| &it.words & &self.api).collect(),
            seeds: Vec::new(),
            body: Shape::Choice(vec![Alternative {
                code: format!("{HOLE}\n").repeat(shapes.len()),
                role: None,
                holes: shapes,
            }]),
            returns: first.body.returns.clone(),
            variables: members[0].variables.clone(),
            short_paths: short_paths(at_top.iter().chain(&imports), &self.parents[group.host]),
            imports: (imports
                .iter()
                .map(|it| (it.clone(), self.may_be_implicit(it))))
            .collect(),
            items: first.items.clone(),
            expectations: self.expectations.clone(),
        };
        seeds.retain(|it| template.allows(it));
        template.seeds = seeds;
        template
    }
}

/// A hidden file's import may be used only if it names the crate or `std`. One that starts in the
/// file itself could lead to a hidden helper.
fn is_plain_import(import: &Import, crate_name: &str, secrets: &Secrets) -> bool {
    let mut path = words(&import.path);
    let is_known = |word: &str| secrets.is_known_code(word);
    match path.next() {
        _ if import.name != "*" && !is_known(&import.name) => false,
        Some("crate" | "super") => path.all(is_known),
        root => root == Some(crate_name) || root == Some("std"),
    }
}

fn short_paths<'a>(
    imports: impl Iterator<Item = &'a Import>,
    parent: &str,
) -> Vec<(String, String)> {
    let shortening = |import: &Import| {
        let path = import
            .path
            .split(" as ")
            .next()
            .unwrap_or_default()
            .replacen("super", parent, 1);
        match path.strip_suffix('*') {
            Some(module) => (module.to_owned(), String::new()),
            None => (path, import.name.clone()),
        }
    };
    let mut paths = Vec::from_iter(imports.filter(|it| it.name != "_").map(shortening));
    paths.sort_by_key(|(long, _)| std::cmp::Reverse(long.len()));
    paths
}
