//! A student's files: modules, included files, Cargo projects and tokens.
//!
//! A problem's own code is read in the same way, which is why this module comes before `problem`.

mod disk;
mod entry_point;
pub mod helper_crates;
pub mod includes;
pub mod lexemes;
mod modules;
pub mod mutants;
mod outline;
mod package_files;
mod piece_graph;
pub mod pieces;
pub mod scan;
pub mod shared_code;
mod source;
pub mod tokens;
mod workspace;

pub use disk::{ReadError, read};
pub use entry_point::{EntryPoint, SOLUTION_TYPE};
pub use modules::is_module_path;
pub use modules::{
    LIBRARY_CRATE, LIBRARY_FILE, MANIFEST, MAX_CLIMBS, MAX_FILES, MAX_SOURCE, ROOT_FILES,
    commented_module, gathered_from, has_library, other_module_path, with_commented_modules,
    with_modules,
};
pub use outline::{Outline, Placed};
pub use package_files::{
    PackageFiles, TEST_FOLDER, is_test_target, with_all_test_modules_on, with_package_files,
    with_test_modules_on,
};
pub use piece_graph::PieceGraph;
pub use source::{FileId, Source, tidy_path};
