//! Finds the `#[cfg(test)]` items of a crate that only hidden tests use, so that they go with them.

use std::ops::Range;

use rjudge_problem::submission::pieces::{self, Piece, PieceRole};
use rjudge_problem::submission::{FileId, PieceGraph, Source};

use super::unit_tests::{TestModule, cut, plain_code};

const CONDITION: &str = "#[cfg(test)]";

pub struct SecretHelper {
    pub file: FileId,
    pub range: Range<usize>,
    name: Option<String>,
    /// The item, or for a method an `impl` that holds just that.
    code: String,
    /// The full paths of the hidden tests in the modules that need it.
    hidden_tests: Vec<String>,
}

fn text_of<'a>(source: &'a Source, piece: &Piece) -> &'a str {
    &source.text_of(piece.file)[piece.code_start..piece.range.end]
}

fn has_condition(source: &Source, piece: &Piece) -> bool {
    let mut attributes = plain_code(text_of(source, piece));
    attributes.truncate(attributes.find(['{', ';']).unwrap_or(0));
    attributes.contains(CONDITION)
}

/// `is_hidden` takes one of `modules` and the path of a test in it.
///
/// A helper moves only into the children of its own module, because other paths to it would break.
pub fn find(
    source: &Source,
    modules: &[TestModule],
    is_hidden: impl Fn(&TestModule, &str) -> bool,
) -> Vec<SecretHelper> {
    let hidden_in = |module: &TestModule| -> Vec<String> {
        let hidden = module.tests.iter().filter(|it| is_hidden(module, &it.path));
        hidden.map(|it| module.prefix() + &it.path).collect()
    };
    if modules.iter().all(|it| hidden_in(it).is_empty()) {
        return Vec::new();
    }
    let graph = PieceGraph::of(source, &[]);
    let is_in_module = |piece: &Piece, module: &TestModule| {
        let mut ranges = module.ranges.iter();
        piece.file == module.file && ranges.any(|it| it.contains(&piece.code_start))
    };
    let is_in_tests = |piece: &Piece| modules.iter().any(|it| is_in_module(piece, it));
    let is_helper = |position: usize| {
        let mut pieces = graph.with_parents(position).map(|it| &graph.pieces[it]);
        !is_in_tests(&graph.pieces[position])
            && pieces.any(|it| it.role != PieceRole::Module && has_condition(source, it))
    };
    let tests_of = |module: &TestModule, hidden: bool| {
        let tests = module.tests.iter();
        let tests = tests.filter(|it| is_hidden(module, &it.path) == hidden);
        Vec::from_iter(tests.filter_map(|it| graph.at(module.file, it.range.end - 1)))
    };
    // A macro's call may make public tests.
    let shown = graph.positions().filter(|it| {
        let piece = &graph.pieces[*it];
        piece.role == PieceRole::MacroCall || !(is_in_tests(piece) || is_helper(*it))
    });
    let public_tests = modules.iter().flat_map(|it| tests_of(it, false));
    let is_shown = graph.needed_by(shown.chain(public_tests), &|_| false);
    let needs = |module| (module, graph.needed_by(tests_of(module, true), &|_| false));
    let needs: Vec<(&TestModule, Vec<bool>)> = modules.iter().map(needs).collect();

    let helper_at = |position: usize| {
        let piece = &graph.pieces[position];
        let parent = graph.with_parents(position).nth(1);
        let block = parent.filter(|it| graph.pieces[*it].role == PieceRole::Impl);
        let users = Vec::from_iter(needs.iter().filter(|it| it.1[position]).map(|it| it.0));
        let is_outermost = parent.is_none_or(|it| is_shown[it]);
        if is_shown[position]
            || !is_outermost
            || !is_helper(position)
            || [PieceRole::Import, PieceRole::TestModule].contains(&piece.role)
            || users.is_empty()
            || users.iter().any(|it| it.parent != piece.module)
        {
            return None;
        }
        let mut code = text_of(source, piece).to_owned();
        if let Some(block) = block {
            let (header, _) = text_of(source, &graph.pieces[block]).split_once('{')?;
            code = format!("{header}{{\n    {code}\n}}");
        }
        let is_named =
            block.is_none() && [PieceRole::Other, PieceRole::Trait].contains(&piece.role);
        Some(SecretHelper {
            file: piece.file,
            range: piece.range.clone(),
            name: piece.name.clone().filter(|_| is_named),
            code,
            hidden_tests: users.into_iter().flat_map(hidden_in).collect(),
        })
    };
    graph.positions().filter_map(helper_at).collect()
}

impl SecretHelper {
    /// `text`, which holds the `wanted` tests of `module`, with the helper if one of them is hidden.
    /// A file that has only public tests is handed out whole, so it must not get the helper.
    pub fn moved_into(
        &self,
        mut text: String,
        module: &TestModule,
        wanted: impl Fn(&str) -> bool,
    ) -> String {
        let mut present = module.tests.iter().filter(|it| wanted(&it.path));
        if !present.any(|it| self.hidden_tests.contains(&(module.prefix() + &it.path))) {
            return text;
        }
        if let Some(name) = &self.name {
            let pieces = pieces::pieces(&Source::new("", text.as_str()), &[]);
            let imports = pieces.into_iter().filter(|it| {
                it.role == PieceRole::Import && it.module.is_empty() && it.name == self.name
            });
            text = cut(&text, imports.map(|it| it.range).collect());
            text = text.replace(&format!("super::{name}("), &format!("{name}("));
        }
        format!("{text}\n{}\n", self.code)
    }
}
