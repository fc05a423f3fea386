//! What every build shares: the toolchain, the sandbox and the cache.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rjudge_base::{Bytes, HostError};
use rjudge_sandbox::{Access, Cell, RunLimits, Sandbox};
use tokio::sync::OnceCell;

use super::compiler::toolchain::Toolchain;
use crate::cache::{Cache, Key};

pub const COMPILER_MEMORY: Bytes = Bytes::mib(2048);
pub const COMPILER_FILE_SIZE: Bytes = Bytes::mib(256);
/// The time for compiling code that is not a student's.
pub const GENEROUS_TIME: Duration = Duration::from_secs(300);

const SHORTCUTS_VARIABLE: &str = "RJUDGE_SHORTCUTS";

/// Why nothing can be judged on this host.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StartError {
    /// No sandbox works. A caller that may run trusted code can offer to do without one.
    #[error(transparent)]
    NoSandbox(HostError),
    #[error(transparent)]
    Host(#[from] HostError),
}

type SharedBytes = Arc<OnceCell<Arc<Vec<u8>>>>;

pub struct Builder {
    toolchain: Toolchain,
    sandbox: Sandbox,
    /// The cell in which the sandbox was tried. It saves the first build a launcher.
    trial_cell: Mutex<Option<Cell>>,
    cache: Cache,
    takes_shortcuts: bool,
    shared: Mutex<HashMap<Key, SharedBytes>>,
}

impl Builder {
    pub async fn new(sandbox: Option<Sandbox>, cache: Cache) -> Result<Self, StartError> {
        let toolchain = Toolchain::find(&cache).await;
        let readable = toolchain.as_ref().map(Toolchain::readable_paths);
        let (sandbox, cell) = Sandbox::choose(sandbox, &readable.unwrap_or_default())
            .await
            .map_err(StartError::NoSandbox)?;
        Ok(Self {
            sandbox,
            trial_cell: Mutex::new(Some(cell)),
            toolchain: toolchain?,
            cache,
            takes_shortcuts: std::env::var_os(SHORTCUTS_VARIABLE).is_none_or(|it| it != "off"),
            shared: Mutex::default(),
        })
    }

    pub fn toolchain(&self) -> &Toolchain {
        &self.toolchain
    }

    pub fn sandbox(&self) -> Sandbox {
        self.sandbox
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// Whether to use the quick link, fork servers, incremental builds, joint builds, and one compile
    /// for a plain error. No verdict depends on this.
    pub fn takes_shortcuts(&self) -> bool {
        self.takes_shortcuts
    }

    /// A cache key for something that this toolchain makes from `parts`.
    pub fn key(&self, kind: &'static str, parts: &[&[u8]]) -> Key {
        // Without a sandbox a build can read the host's files, so its result is kept apart.
        let is_contained = self.sandbox != Sandbox::None;
        let manner = [is_contained, self.takes_shortcuts].map(u8::from);
        Key::new(
            kind,
            &[&[self.toolchain.id.as_bytes(), &manner], parts].concat(),
        )
    }

    pub fn tool_cell(&self) -> Result<Cell, HostError> {
        let trial_cell = self
            .trial_cell
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        // A cleaner of temporary files may have removed its folder since.
        if let Some(cell) = trial_cell.filter(|cell| cell.folder().is_dir()) {
            return Ok(cell);
        }
        Cell::open(self.sandbox, Access::Tool(self.toolchain.readable_paths()))
    }

    pub(super) fn tool_cell_in(&self, folder: &Path) -> Result<Cell, HostError> {
        let access = Access::Tool(self.toolchain.readable_paths());
        Cell::open_in(self.sandbox, access, folder)
    }

    /// Bytes that many builds need. They come from memory, the cache or `make`, and builds that
    /// ask at the same time wait for one `make`.
    pub(super) async fn shared(
        &self,
        key: Key,
        make: impl Future<Output = Result<Vec<u8>, HostError>>,
    ) -> Result<Arc<Vec<u8>>, HostError> {
        let slot = self
            .shared
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        let load = || async {
            if let Some(bytes) = self.cache.get(&key) {
                return Ok(bytes.into());
            }
            let bytes = make.await?;
            self.cache.put(&key, &bytes);
            Ok(bytes.into())
        };
        slot.get_or_try_init(load).await.cloned()
    }
}

pub fn tool_limits(time: Duration) -> RunLimits {
    RunLimits {
        cpu: time,
        idle: time + Duration::from_secs(10),
        memory: COMPILER_MEMORY,
        file_size: COMPILER_FILE_SIZE,
    }
}

pub fn write_file(
    folder: &Path,
    name: impl AsRef<Path>,
    contents: impl AsRef<[u8]>,
) -> std::io::Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    fs::write(path, contents)
}

pub fn write_script(path: &Path, text: &str) -> std::io::Result<()> {
    write_file(Path::new(""), path, text)?;
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}
