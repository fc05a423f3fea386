//! Lets the compiler use again what it made of the version before an edit, as it does under Cargo.

use std::fs;
use std::path::Path;

use super::unit::Unit;
use crate::build::builder::Builder;
use crate::cache::KeptFolder;

/// So many builds of one history can be incremental at the same time.
const MAX_FOLDERS: u8 = 16;

/// The folder of the compiler's work, while the compiler may run in it.
pub struct Session {
    folder: KeptFolder,
    /// The name is new for each build, so that no `include_bytes!` can know it.
    name: String,
}

impl Session {
    /// Returns `None` if `unit` is to be built from nothing.
    pub fn begin(builder: &Builder, unit: &Unit) -> Option<Self> {
        // Optimised code that is built in parts may run slower, which could change a verdict.
        let history = unit
            .history
            .filter(|_| builder.takes_shortcuts() && !unit.settings.optimize)?;
        let manner = (
            &unit.name,
            unit.product,
            unit.variant,
            &unit.probe,
            unit.settings,
        );
        let manner = format!("{manner:?}");
        let folder = (0..MAX_FOLDERS).find_map(|number| {
            let parts: [&[u8]; 3] = [history.as_bytes(), manner.as_bytes(), &[number]];
            KeptFolder::take(builder.cache(), builder.key("incremental", &parts))
        })?;
        let name = format!("{:x}{:x}", getrandom::u64().ok()?, getrandom::u64().ok()?);
        if let [earlier] = folder.notes() {
            let work = folder.path().join(KeptFolder::WORK);
            fs::rename(work.join(earlier), work.join(&name)).ok()?;
        }
        Some(Self { folder, name })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The number of parts is Cargo's. With one, any edit would make all the machine code again.
    pub fn flags(&self) -> [String; 2] {
        [
            format!("-Cincremental={}/{}", KeptFolder::WORK, self.name),
            "-Ccodegen-units=256".to_owned(),
        ]
    }

    pub fn keep(self) {
        self.folder.keep(vec![self.name]);
    }
}
