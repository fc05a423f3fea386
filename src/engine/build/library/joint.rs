//! Makes one crate of many small files of tests, because starting the compiler costs more than any
//! of them.
//!
//! Each file becomes a module. A joint build counts only if it has no error, so every message about
//! a file comes from a build of that file alone.

use rjudge_problem::Placement;
use rjudge_problem::submission::{FileId, Source};

use super::crate_uses::{CrateUse, TestPlace};
use super::test_program::TestProgram;
use super::test_unit::TestRecipe;
use crate::build::program::executable::Executable;

/// Code with one of these words may mean something else in a module, or may affect other modules.
#[rustfmt::skip]
const WORDS_OF_A_ROOT: [&str; 14] = [
    "#![", "CARGO_", "Location", "crate", "export", "extern", "file", "global_allocator", "include",
    "link_", "module_path", "no_mangle", "super", "type_name",
];

pub struct Joint<'a> {
    members: Vec<TestRecipe<'a>>,
    source: Source,
}

/// The test runner leaves a module of such a name out of the name of a test's thread.
fn module(position: usize) -> String {
    format!("__joint{position}")
}

fn file(position: usize) -> String {
    format!("{}.rs", module(position))
}

impl<'a> Joint<'a> {
    /// Whether the tests of `recipe` mean the same in a module as in a crate of their own.
    pub fn admits(recipe: &TestRecipe) -> bool {
        let text = recipe.tests.text.replace("#![allow(", "");
        recipe.placement == Some(&Placement::Beside)
            && recipe.tests.modules.is_empty()
            && !WORDS_OF_A_ROOT.iter().any(|word| text.contains(word))
    }

    /// `members` must differ only in their tests. Returns `None` if there are fewer than two, or if
    /// one of them replaces a standard macro that another needs.
    pub fn of(members: Vec<TestRecipe<'a>>) -> Option<Self> {
        if members.len() < 2 {
            return None;
        }
        let mut source = Source::new("joint.rs", "");
        for (position, member) in members.iter().enumerate() {
            source.text += &format!("mod {};\n", module(position));
            source
                .modules
                .push((file(position), member.tests.text.clone()));
        }

        let joint = Self { members, source };

        // What the model replaces is the same for all, and is slow to find.
        let pinned_for = |recipe: TestRecipe| {
            TestRecipe {
                model: None,
                ..recipe
            }
            .pinned_macros()
        };
        let pinned = pinned_for(joint.recipe());
        let keeps_its_macros =
            |member: &TestRecipe| pinned_for(*member).iter().all(|name| pinned.contains(name));
        joint.members.iter().all(keeps_its_macros).then_some(joint)
    }

    pub fn recipe(&self) -> TestRecipe<'_> {
        TestRecipe {
            tests: &self.source,
            ..self.members[0]
        }
    }

    /// Whether an error of `built`, the build of [`Self::recipe`], lies in the member at `position`.
    pub fn is_blamed(&self, built: &TestProgram, position: usize) -> bool {
        let name = self.source.name_of(FileId::Module(position));
        let complaints = built
            .first_refusal
            .iter()
            .flat_map(|it| &it.error.complaints);
        complaints
            .filter_map(|it| it.location.as_ref())
            .any(|it| it.file == name)
    }

    /// What a build of the member at `position` alone would have given. `built` has no error.
    pub fn part(&self, built: &TestProgram, position: usize) -> TestProgram {
        let file = file(position);
        let own_place = |place: &TestPlace| {
            (place.path.as_ref() == Some(&file)).then_some(TestPlace {
                path: None,
                offset: place.offset,
            })
        };
        let own_use = |used: &CrateUse| {
            Some(CrateUse {
                place: own_place(&used.place)?,
                ..used.clone()
            })
        };
        let renamed = |executable: &Executable| Executable {
            names: (executable.names.clone()).with_tests_moved(self.members[position].tests, &file),
            ..executable.clone()
        };
        TestProgram {
            executable: built.executable.as_ref().map(renamed),
            others: built.others.iter().map(renamed).collect(),
            prefix: format!("{}::", module(position)),
            edition: built.edition,
            variables: built.variables.clone(),
            names_its_folder: built.names_its_folder,
            uses: built.uses.iter().filter_map(own_use).collect(),
            unused: built.unused.iter().filter_map(own_place).collect(),
            ..TestProgram::default()
        }
    }
}
