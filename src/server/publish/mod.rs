//! Verifies problems and assignments, and publishes them. If one fails, its last good version stays
//! published.

mod scan;
mod sources;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bundle::{Bundle, Unpacked, check_id};
use super::bundle_cache::BundleCache;
use super::catalogue::{Catalogue, LiveProblem, id_for, parse_assignment};
use super::engine_thread::EngineThread;
use super::error::{Error, Result, blocking};
use super::locked::Locked;
use super::store::{Change, Origin, Store, StoredAssignment};
use crate::author::verify::Verification;
use crate::exercise::Prepared;
use crate::judge::Engine;
use crate::problem::Fault;
use crate::problem::catalogue::{self, Entry, simplified};
use scan::{AssignmentFile, Found};

pub use sources::MAX_UPLOAD;

type Problems = BTreeMap<String, LiveProblem>;

/// What became of one problem or assignment. It is for instructors, and may quote hidden tests.
#[derive(Clone)]
pub struct Notice {
    pub subject: String,
    pub is_refused: bool,
    pub text: String,
}

impl Notice {
    fn refusal(subject: &str, why: impl ToString) -> Self {
        Self {
            subject: subject.to_owned(),
            is_refused: true,
            text: why.to_string(),
        }
    }
}

pub struct Publisher {
    store: Store,
    bundle_cache: Arc<BundleCache>,
    engine: EngineThread,
    offers_bundled: bool,
    bundled: Vec<Arc<Unpacked>>,
    current: Locked<Arc<Catalogue>>,
    /// The notices from the latest reading of the folder.
    pub folder_notices: Locked<Vec<Notice>>,
    /// This lock is held from reading the catalogue until replacing it, so that no edit is lost.
    editing: tokio::sync::Mutex<()>,
}

/// The changes that one reading of a folder or an upload leads to.
struct Update {
    origin: Origin,
    before: Arc<Catalogue>,
    /// The problems as they will be after the changes.
    problems: Problems,
    assignments: Vec<StoredAssignment>,
    notices: Vec<Notice>,
}

impl Publisher {
    pub async fn open(
        store: Store,
        bundle_cache: Arc<BundleCache>,
        engine: EngineThread,
        offers_bundled: bool,
    ) -> Result<Self> {
        let mut bundled = Vec::new();
        // These were verified when the release was built.
        for entry in catalogue::bundled() {
            let bundle = Bundle::of(&entry.load()?)?;
            let unpacked = Arc::new(bundle.unpack(bundle_cache.scratch())?);
            if !store.has_bundle(&unpacked.version).await? {
                store
                    .add_bundle(&unpacked.version, bundle.to_zip()?)
                    .await?;
            }
            bundle_cache.put(unpacked.clone());
            bundled.push(unpacked);
        }
        let (current, folder_notices, editing) = Default::default();
        let publisher = Self {
            store,
            bundle_cache,
            engine,
            offers_bundled,
            bundled,
            current,
            folder_notices,
            editing,
        };
        publisher.commit(&[]).await.map(|()| publisher)
    }

    pub fn catalogue(&self) -> Arc<Catalogue> {
        self.current.lock().clone()
    }

    /// Applies `changes`, and publishes each bundled problem again if no other problem has its id.
    async fn commit(&self, changes: &[Change]) -> Result<()> {
        self.store.apply(changes).await?;
        let stored = self.store.problems().await?;
        let is_due = |it: &&Arc<Unpacked>| {
            let known = stored.iter().find(|(id, ..)| id == it.problem.id());
            known.is_none_or(|(_, origin, version)| {
                *origin == Origin::Bundled && *version != it.version
            })
        };
        let restocked: Vec<Change> = self
            .bundled
            .iter()
            .filter(is_due)
            .map(|it| put(it, Origin::Bundled))
            .collect();
        self.store.apply(&restocked).await?;
        let catalogue =
            Catalogue::load(&self.store, &self.bundle_cache, self.offers_bundled).await?;
        *self.current.lock() = Arc::new(catalogue);
        Ok(())
    }

    /// Loads and verifies a problem, and stores its bundle. The returned text holds any warnings.
    async fn admit(&self, file: PathBuf, origin: Origin) -> Result<(Arc<Unpacked>, String)> {
        let (version, bundle) = blocking(move || {
            let entry = Entry::on_disk(&file);
            let bundle = Bundle::of(
                &if origin == Origin::Upload {
                    entry.confined()
                } else {
                    entry
                }
                .load()?,
            )?;
            Ok((bundle.version(), bundle))
        })
        .await?;
        if self.store.has_bundle(&version).await? {
            return Ok((
                self.bundle_cache
                    .get(&version, self.store.bundle(&version))
                    .await?,
                String::new(),
            ));
        }
        let scratch = self.bundle_cache.scratch().to_owned();
        let (unpacked, archive) =
            blocking(move || Ok((Arc::new(bundle.unpack(&scratch)?), bundle.to_zip()?))).await?;
        let problem = unpacked.problem.clone();
        let verify = async move |engine: &Engine| {
            Verification::of(engine, &Prepared::new(problem), &|_, _| {}).await
        };
        match self.engine.call(verify).await? {
            Ok(found) if found.is_sound() => {
                self.store.add_bundle(&version, archive).await?;
                self.bundle_cache.put(unpacked.clone());
                Ok((unpacked, found.warnings.join("\n")))
            }
            Ok(found) => Err(Error::Invalid(found.faults.join("\n"))),
            Err(Fault::Problem(error)) => Err(error.into()),
            Err(Fault::Host(error)) => Err(Error::Host(error.0)),
        }
    }

    async fn publish(&self, root: &Path, origin: Origin) -> Result<Vec<Notice>> {
        let _editing = self.editing.lock().await;
        let folder = root.to_owned();
        let found = blocking(move || Found::under(&folder, origin == Origin::Upload)).await?;
        let before = self.catalogue();
        let problems = before.problems.clone();
        let assignments = Vec::new();
        let notices = Vec::new();
        let mut update = Update {
            origin,
            before,
            problems,
            assignments,
            notices,
        };
        for (id, files) in &found.problems {
            let admitted = match &files[..] {
                _ if update
                    .problems
                    .get(id)
                    .is_some_and(|live| live.origin > origin) =>
                {
                    Err(belongs_to_folder())
                }
                [one, other, ..] => Err(Error::Invalid(format!(
                    "{} and {} share an id; rename one",
                    one.display(),
                    other.display()
                ))),
                _ => self.admit(files[0].clone(), origin).await,
            };
            match admitted {
                Ok((unpacked, text)) => {
                    update
                        .problems
                        .insert(id.clone(), LiveProblem { origin, unpacked });
                    update.notices.push(Notice {
                        subject: id.clone(),
                        is_refused: false,
                        text,
                    });
                }
                Err(Error::Invalid(why)) => update.notices.push(Notice::refusal(id, why)),
                Err(other) => return Err(other),
            }
        }
        let (changes, mut update) = blocking(move || Ok((update.finish(&found), update))).await?;
        self.commit(&changes).await?;
        for notice in &mut update.notices {
            notice.text = notice.text.replace(&format!("{}/", root.display()), "");
            if notice.is_refused {
                let why = notice.text.lines().next().unwrap_or_default();
                tracing::warn!(
                    subject = notice.subject,
                    why,
                    "not put into service; the Manage page has the details"
                );
            }
        }
        Ok(update.notices)
    }

    pub async fn withdraw_problem(&self, id: &str) -> Result<()> {
        let _editing = self.editing.lock().await;
        let catalogue = self.catalogue();
        check_uploaded(catalogue.problems.get(id).map(|live| live.origin))?;
        if catalogue.is_assigned(id) {
            return Err(Error::Invalid(
                "an assignment lists this problem; withdraw or change that first".into(),
            ));
        }
        self.commit(&[Change::RemoveProblem(id.to_owned())]).await
    }

    pub async fn withdraw_assignment(&self, id: &str) -> Result<()> {
        let _editing = self.editing.lock().await;
        check_uploaded(
            self.catalogue()
                .assignments
                .iter()
                .find(|it| it.stored.id == id)
                .map(|it| it.stored.origin),
        )?;
        self.commit(&[Change::RemoveAssignment(id.to_owned())])
            .await
    }
}

fn put(unpacked: &Unpacked, origin: Origin) -> Change {
    Change::PutProblem {
        id: unpacked.problem.id().to_owned(),
        origin,
        version: unpacked.version.clone(),
    }
}

fn belongs_to_folder() -> Error {
    Error::Invalid("the server's folder has one with this id; change it there".into())
}

fn check_uploaded(origin: Option<Origin>) -> Result<()> {
    match origin {
        Some(Origin::Upload) => Ok(()),
        Some(Origin::Folder) => Err(belongs_to_folder()),
        _ => Err(Error::NotFound("nothing was uploaded under this id".into())),
    }
}

impl Update {
    fn assignment(&self, id: &str, files: &[AssignmentFile]) -> Result<StoredAssignment> {
        check_id(id)?;
        if self
            .before
            .assignments
            .iter()
            .any(|live| live.stored.id == id && live.stored.origin > self.origin)
        {
            return Err(belongs_to_folder());
        }
        let [file] = files else {
            return Err(Error::Invalid(
                "two assignments share this id; rename one".into(),
            ));
        };
        let resolve = |(name, at_path): (&String, &Option<String>)| {
            let by_name = || {
                id_for(name, self.problems.values().map(|live| &live.unpacked)).map(str::to_owned)
            };
            Some((name.clone(), at_path.clone().or_else(by_name)?))
        };
        let problem_ids = file.names.iter().filter_map(resolve).collect();
        let stored = StoredAssignment {
            id: id.to_owned(),
            origin: self.origin,
            text: file.text.clone(),
            problem_ids,
        };
        parse_assignment(&stored, &self.problems)?;
        Ok(stored)
    }

    /// Keeps back the new problems that a refused assignment names, because it may have been meant
    /// to keep them closed until later.
    fn hold_back(&mut self, assignment: &str, files: &[AssignmentFile]) {
        let words = files
            .iter()
            .flat_map(|file| file.text.split(['"', '\'', '/', '\\', '\n', '=']));
        let words: Vec<String> = words
            .map(|word| simplified(word.trim_end_matches(".toml")))
            .collect();
        let is_held = |id: &String, live: &LiveProblem| {
            let mut names = live.unpacked.problem.about.aliases.iter().chain([id]);
            !self.before.problems.contains_key(id)
                && names.any(|name| words.contains(&simplified(name)))
        };
        for (id, _) in self.problems.extract_if(.., |id, live| is_held(id, live)) {
            self.notices.retain(|notice| notice.subject != id);
            self.notices.push(Notice::refusal(
                &id,
                format!("it waits until the assignment {assignment} is corrected"),
            ));
        }
    }

    fn add_assignments(&mut self, found: &Found) {
        let mut pending: Vec<_> = found.assignments.iter().collect();
        // Keeping a problem back can break an assignment that had passed, so check them all again
        // after each refusal.
        'round: loop {
            self.assignments.clear();
            for (position, (id, files)) in pending.iter().copied().enumerate() {
                match self.assignment(id, files) {
                    Ok(stored) => self.assignments.push(stored),
                    Err(error) => {
                        self.hold_back(id, files);
                        self.notices.push(Notice::refusal(id, error));
                        pending.remove(position);
                        continue 'round;
                    }
                }
            }
            let live = |(id, _): (&String, _)| Notice {
                subject: id.clone(),
                is_refused: false,
                text: String::new(),
            };
            return self.notices.extend(pending.into_iter().map(live));
        }
    }

    fn finish(&mut self, found: &Found) -> Vec<Change> {
        self.add_assignments(found);
        let is_gone = |id: &str, origin| {
            self.origin == Origin::Folder && origin == Origin::Folder && !found.has(id)
        };
        let earlier = self.before.assignments.iter().map(|live| &live.stored);
        let (gone, kept): (Vec<_>, Vec<_>) = earlier.partition(|it| is_gone(&it.id, it.origin));
        let kept = kept
            .into_iter()
            .filter(|old| self.assignments.iter().all(|new| new.id != old.id));
        let assigned: Vec<&String> = kept
            .chain(&self.assignments)
            .flat_map(|it| it.problem_ids.values())
            .collect();
        let problems = self.problems.iter().map(|(id, live)| {
            if is_gone(id, live.origin) && !assigned.contains(&id) {
                Change::RemoveProblem(id.clone())
            } else {
                put(&live.unpacked, live.origin)
            }
        });
        let removed = gone
            .into_iter()
            .map(|it| Change::RemoveAssignment(it.id.clone()));
        problems
            .chain(removed)
            .chain(self.assignments.iter().cloned().map(Change::PutAssignment))
            .collect()
    }
}
