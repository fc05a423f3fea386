//! The one way in which staff change a running course: see what it will do, and then do it.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::edits::Edit;
use super::{LockedCatalogue, effects};
use crate::error::{Error, Result, blocking};
use crate::grades::{Consequences, Side, Work};
use crate::published::bundle::Version;
use crate::published::catalogue::{Catalogue, LiveAssignment};
use crate::store::{
    Allowance, Change, ChangeId, Consequence, ConsequenceKind, Effect, Rejudge, Role, SubmissionId,
    User, UserFilter, UserId,
};
use crate::term::{Grant, class_for};

#[derive(Clone)]
pub enum Plan {
    Publish(Vec<Edit>),
    Grant(Grant),
    Rejudge(Rejudge),
}

/// What a plan would do now.
#[derive(Default)]
pub struct Preview {
    pub effects: Vec<Effect>,
    pub consequences: Vec<Consequence>,
    /// The allowances that a grant changes.
    allowances: Vec<(UserId, Allowance)>,
    /// The submissions of a rejudge that were handed in for another version of the problem.
    pub on_other_versions: HashSet<SubmissionId>,
}

impl Preview {
    /// Whether it does more than the instructor has typed, or something that cannot be taken back.
    pub fn needs_consent(&self) -> bool {
        let is_plain =
            |it: &Consequence| it.kind == ConsequenceKind::MovesDueTime && it.students == 1;
        !self.consequences.iter().all(is_plain)
            || self
                .effects
                .iter()
                .any(|it| it.exposes() || matches!(it, Effect::Closes { .. }))
    }

    /// Stands for what an instructor has agreed to. The numbers of students are left out, because
    /// they change from second to second during an exam.
    pub fn seal(&self) -> Result<String> {
        let kinds = Vec::from_iter(self.consequences.iter().map(|it| (it.kind, &it.assignment)));
        Ok(blake3::hash(&serde_json::to_vec(&(&self.effects, kinds))?).to_string())
    }
}

impl LockedCatalogue<'_> {
    /// Tells what a plan from the site would do, or why it cannot be carried out.
    pub async fn preview(&self, plan: &Plan) -> Result<Preview> {
        match plan {
            Plan::Publish(edits) => {
                for edit in edits {
                    edit.check_allowed_on_site(&self.catalogue)?;
                }
                self.preview_edits(edits).await
            }
            Plan::Grant(grant) => self.preview_grant(grant).await,
            Plan::Rejudge(rejudge) => self.preview_rejudge(rejudge).await,
        }
    }

    /// Carries out a plan for `author`, or else for the server. `preview` must be that plan's. It
    /// returns the entry in the log, unless nothing changed.
    pub async fn carry_out(
        self,
        plan: &Plan,
        preview: Preview,
        author: Option<&User>,
    ) -> Result<Option<ChangeId>> {
        let store = &self.publisher.store;
        let consequences = &preview.consequences;
        match plan {
            Plan::Publish(edits) => {
                let changes: Vec<Change> = edits
                    .iter()
                    .flat_map(|edit| edit.following(&self.catalogue).changes())
                    .collect();
                let regraded = self.catalogue.regraded_by(edits);
                let logged = store
                    .apply(&changes, author, preview.effects, consequences, &regraded)
                    .await?;
                self.publisher.reload().await?;
                Ok(logged)
            }
            Plan::Grant(_) if preview.allowances.is_empty() => Ok(None),
            Plan::Grant(grant) => {
                let action = grant.action();
                let stored = store.allow(
                    author,
                    &grant.assignment,
                    &preview.allowances,
                    &action,
                    consequences,
                );
                stored.await.map(Some)
            }
            Plan::Rejudge(rejudge) => {
                let mut returned = preview.on_other_versions;
                returned.retain(|_| rejudge.amends.returns_attempts);
                let version = self.version_of(&rejudge.problem)?;
                store
                    .rejudge(author, rejudge, version, &returned, consequences)
                    .await
                    .map(Some)
            }
        }
    }

    /// Makes edits that the folder or the server itself asks for. They are logged, with no question.
    pub async fn apply(self, edits: Vec<Edit>) -> Result<()> {
        let preview = self.preview_edits(&edits).await?;
        self.carry_out(&Plan::Publish(edits), preview, None)
            .await
            .map(drop)
    }

    fn version_of(&self, problem: &str) -> Result<&Version> {
        Ok(&self.catalogue.published(problem)?.unpacked.version)
    }

    async fn students(&self) -> Result<Vec<User>> {
        let filter = UserFilter {
            role: Some(Role::Student),
            skips_leavers: true,
            ..UserFilter::default()
        };
        self.publisher.store.users(&filter, None).await
    }

    async fn works(&self, students: &[User], problems: &BTreeSet<String>) -> Result<Vec<Work>> {
        let problems = Vec::from_iter(problems.iter().map(String::as_str));
        Work::of_each(&self.publisher.store, &self.catalogue, students, &problems).await
    }

    async fn preview_edits(&self, edits: &[Edit]) -> Result<Preview> {
        let (before, own_edits) = (self.catalogue.clone(), edits.to_vec());
        let after = Arc::new(blocking(move || before.after(&own_edits)).await?);
        let problems = self.catalogue.regraded_by(edits);
        let students = if problems.is_empty() {
            Vec::new()
        } else {
            self.students().await?
        };
        let works = self.works(&students, &problems).await?;
        let class = class_for(&self.publisher.store, &after).await?;
        let (before, edits) = (self.catalogue.clone(), edits.to_vec());
        blocking(move || {
            let pairs = counterparts(&before, &edits, &after, &problems);
            let mut consequences = Consequences::default();
            for work in &works {
                let mut changed = work.clone();
                changed.term.switch_to(after.clone(), class.clone());
                for (from, to) in edits.iter().filter_map(Edit::renaming) {
                    changed.rename(from, to);
                }
                for (old, new) in &pairs {
                    let old = Side { work, live: *old };
                    let new = Side {
                        work: &changed,
                        live: *new,
                    };
                    consequences.compare(old, new, &problems);
                }
            }
            Ok(Preview {
                effects: effects::effects(&before, &edits, &after),
                consequences: consequences.finish(),
                ..Preview::default()
            })
        })
        .await
    }

    async fn preview_grant(&self, grant: &Grant) -> Result<Preview> {
        let live = self.catalogue.find(&grant.assignment)?;
        if live.stored.is_retired() && !grant.gives_nothing() && grant.slip_days.is_none() {
            return Err(Error::Invalid(
                "the assignment is retired, so it takes no work from anyone; bring it back first"
                    .into(),
            ));
        }
        let problems = BTreeSet::from_iter(live.stored.problem_ids.values().cloned());
        let mut allowances = Vec::new();
        let mut consequences = Consequences::default();
        for work in &self.works(&grant.students, &problems).await? {
            let mut changed = work.clone();
            grant.apply_to(&mut changed.term, live);
            let allowance = changed.term.allowance(&grant.assignment);
            if allowance != work.term.allowance(&grant.assignment) {
                allowances.push((work.term.user.id, allowance));
            }
            let [old, new] = [work, &changed].map(|work| Side {
                work,
                live: Some(live),
            });
            consequences.compare(old, new, &problems);
            consequences.compare_due_times(old, new);
        }
        Ok(Preview {
            consequences: consequences.finish(),
            allowances,
            ..Preview::default()
        })
    }

    /// Only judging can tell the new grades, so this lists those that may move.
    async fn preview_rejudge(&self, rejudge: &Rejudge) -> Result<Preview> {
        let problem = &rejudge.problem;
        let version = self.version_of(problem)?;
        let on_other_versions = self
            .publisher
            .store
            .made_on_other_versions(rejudge, version)
            .await?;
        let mut students = self.students().await?;
        students.retain(|student| rejudge.only.is_none_or(|(_, author)| author == student.id));
        let problems = BTreeSet::from([problem.clone()]);
        let mut consequences = Consequences::default();
        for work in &self.works(&students, &problems).await? {
            let mut changed = work.clone();
            if rejudge.amends.returns_attempts {
                changed.return_attempts(&on_other_versions);
            }
            for sitting in work.term.sittings_on(problem) {
                let mut attempts = work.attempts(problem).iter();
                if attempts.any(|it| sitting.window.place(it.created).is_ok()) {
                    consequences.add(
                        ConsequenceKind::MayMoveGrades,
                        sitting.live,
                        &work.term.user,
                        None,
                        None,
                    );
                }
                let [old, new] = [work, &changed].map(|work| Side {
                    work,
                    live: Some(sitting.live),
                });
                consequences.compare(old, new, &problems);
            }
        }
        Ok(Preview {
            consequences: consequences.finish(),
            on_other_versions,
            ..Preview::default()
        })
    }
}

/// Pairs each assignment that has any of `problems` with what `edits` make of it.
fn counterparts<'a>(
    before: &'a Catalogue,
    edits: &[Edit],
    after: &'a Catalogue,
    problems: &BTreeSet<String>,
) -> Vec<(Option<&'a LiveAssignment>, Option<&'a LiveAssignment>)> {
    let mut added: Vec<&LiveAssignment> = after.assignments.iter().map(|it| &**it).collect();
    let mut pairs = Vec::new();
    for old in &before.assignments {
        let mut renamings = edits.iter().filter_map(Edit::renaming);
        let renamed = renamings.find(|(from, _)| **from == old.stored.id);
        let id = renamed.map_or(&old.stored.id, |(_, to)| to);
        pairs.push((
            Some(&**old),
            added.extract_if(.., |it| it.stored.id == *id).next(),
        ));
    }
    pairs.extend(added.into_iter().map(|new| (None, Some(new))));
    pairs.retain(|(old, new)| {
        old.iter()
            .chain(new)
            .any(|it| problems.iter().any(|id| it.lists(id)))
    });
    pairs
}
