//! A submission as the checks get it.

use std::time::Duration;

use rjudge_problem::submission::{FileId, Source};
use rjudge_problem::{BuildSettings, Check, Problem};

use crate::build::{Form, Inspected};

pub struct Subject<'a> {
    /// The files as they are compiled, so with the problem's fixed ones among them.
    pub source: Source,
    pub fixed: Vec<FileId>,
    pub form: Form,
    /// Whether any test may call the submission's own `main`.
    pub runs_main: bool,
    pub problem: &'a Problem,
}

impl Subject<'_> {
    pub(super) fn settings(&self) -> &BuildSettings {
        &self.problem.build
    }

    pub(super) fn compile_time(&self) -> Duration {
        self.problem.limits.compile_time
    }

    /// What to give a probe. `source` is the subject's own, or a copy with the same offsets.
    pub(super) fn inspected<'a>(&'a self, source: &'a Source) -> Inspected<'a> {
        Inspected {
            source,
            form: &self.form,
            settings: self.settings(),
            time: self.compile_time(),
        }
    }

    /// The files of tests, if they may expand a macro of the submission that could break a rule.
    pub(super) fn macro_users(&self) -> impl Iterator<Item = &Source> {
        let problem = self.problem;
        let matters =
            !problem.rules.forbidden_items.is_empty() && self.source.mentions("macro_rules");
        let entries = problem.kind.rust_entries().iter().filter(move |_| matters);
        entries.filter_map(|entry| match &entry.check {
            Check::Tests { source, .. } => Some(source),
            _ => None,
        })
    }

    /// Everything that can change what a check finds, for a key in the cache.
    pub(super) fn description(&self) -> String {
        let Self {
            source,
            fixed,
            form,
            runs_main,
            problem,
        } = self;
        let rules = &problem.rules;
        let sources = [source]
            .into_iter()
            .chain(&problem.starter)
            .chain(self.macro_users());
        let hashes: Vec<_> = sources.map(Source::hash).collect();
        format!(
            "{hashes:?} {fixed:?} {form:?} {runs_main} {rules:?} {:?} {:?}",
            self.settings(),
            self.compile_time()
        )
    }
}
