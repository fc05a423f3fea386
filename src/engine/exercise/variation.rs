//! What varying the tests of a crate problem needs. None of it depends on a solution.

use rjudge_problem::submission::Source;
use rjudge_problem::variation::{Plan, Template, TemplateId};
use rjudge_problem::{Edition, Placement, RustEntry};
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

use crate::build::OwnCrate;

pub struct Variation {
    pub reference: OwnCrate,
    pub hosts: Vec<Host>,
    pub plan: Plan,
    /// There is one for each host.
    pub(super) templates: Vec<OnceCell<Templates>>,
}

/// A public file of tests without its tests, or an empty file where no public one fits.
pub struct Host {
    /// Its name is its path in a student's project.
    pub source: Source,
    pub placement: Placement,
    /// An entry whose tests run as those of this file do.
    pub entry: RustEntry,
    pub edition: Option<Edition>,
}

/// The templates of one host that compile with the reference.
pub struct Templates {
    pub all: Vec<Template>,
    /// The code of their probes.
    pub(super) code: String,
    pub(super) selection: Selection,
}

/// What the compiler has said about the templates of one host.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Selection {
    pub templates: Vec<TemplateId>,
    /// The crate's types whose values a probe cannot spell.
    pub refused_types: Vec<String>,
}
