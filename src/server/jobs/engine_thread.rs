//! The engine on a thread of its own, where its blocking file work holds up no page and no
//! heartbeat.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use futures_util::future::LocalBoxFuture;
use rjudge_engine::build::toolchain;
use rjudge_engine::judge::Engine;
use rjudge_sandbox::Sandbox;
use tokio::sync::{mpsc, oneshot};
use tokio::task::LocalSet;

use crate::error::{Context, Error, Result};

/// This is no less than the main thread of `rjudge run` has.
const STACK_BYTES: usize = 16 << 20;

type Work = Box<dyn FnOnce(Rc<Engine>) -> LocalBoxFuture<'static, ()> + Send>;

#[derive(Clone, Copy)]
pub struct EngineSettings {
    pub sandbox: Option<Sandbox>,
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Clone)]
pub struct EngineThread {
    /// `None` ends the thread.
    inbox: mpsc::UnboundedSender<Option<Work>>,
}

/// Dropping it ends whatever the engine runs, and waits until its folders are gone.
pub struct Running {
    pub engine: EngineThread,
    pub jobs: usize,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.engine.inbox.send(None);
        let _ = self.thread.take().map(std::thread::JoinHandle::join);
    }
}

/// A solution can read at compile time whatever the compiler can.
fn check_out_of_reach(engine: &Engine, private: &[PathBuf]) -> Result<()> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let readable: Vec<PathBuf> = engine
        .toolchain()
        .readable_paths()
        .iter()
        .map(|path| real(path))
        .collect();
    let temporary = std::env::temp_dir();
    let cache = &engine.builder().cache().folder;
    for folder in private.iter().chain(cache).chain([&temporary]) {
        if let Some(above) = readable
            .iter()
            .find(|readable| real(folder).starts_with(readable))
        {
            return Err(Error::Invalid(format!(
                "solutions could read {}, as the compiler needs {}; choose a folder elsewhere, such as under /var/lib",
                folder.display(),
                above.display()
            )));
        }
    }
    Ok(())
}

fn compiler_stamp(engine: &Engine) -> String {
    toolchain::stamp(&engine.toolchain().program("rustc"))
}

async fn open(settings: EngineSettings, private: &[PathBuf]) -> Result<Engine> {
    if settings.sandbox == Some(Sandbox::None) {
        return Err(Error::Invalid(
            "a server runs strangers' code, so it needs a sandbox; drop `--sandbox none`".into(),
        ));
    }
    let engine = Engine::new(settings.sandbox, settings.jobs)
        .await
        .map_err(|error| Error::Host(error.to_string()))?;
    check_out_of_reach(&engine, private)?;
    Ok(engine)
}

impl EngineThread {
    /// Refuses to start without a sandbox, or with one that can read a `private` folder.
    pub async fn start(settings: EngineSettings, private: Vec<PathBuf>) -> Result<Running> {
        let (inbox, mut arrivals) = mpsc::unbounded_channel::<Option<Work>>();
        let (announce, opened) = oneshot::channel();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .doing("start the engine")?;
        let run = move || {
            LocalSet::new().block_on(&runtime, async {
                let engine = open(settings, &private).await.map(Rc::new);
                let jobs = engine.as_ref().map(|engine| engine.jobs());
                let _ = announce.send(jobs.map_err(Error::clone));
                let Ok(mut engine) = engine else { return };
                let mut known = compiler_stamp(&engine);
                while let Some(Some(work)) = arrivals.recv().await {
                    // After `rustup update`, libraries from the old compiler would fail every
                    // solution.
                    if compiler_stamp(&engine) != known {
                        tracing::info!("the compiler has changed, so the engine starts again");
                        match open(settings, &private).await {
                            Ok(fresh) => {
                                known = compiler_stamp(&fresh);
                                engine = Rc::new(fresh);
                            }
                            Err(error) => {
                                tracing::error!(?error, "cannot start the engine again");
                                continue;
                            }
                        }
                    }
                    tokio::task::spawn_local(work(engine.clone()));
                }
            })
        };
        let thread = std::thread::Builder::new()
            .name("engine".into())
            .stack_size(STACK_BYTES)
            .spawn(run);
        let thread = Some(thread.doing("start the engine")?);
        Ok(Running {
            jobs: opened.await.doing("start the engine")??,
            engine: Self { inbox },
            thread,
        })
    }

    /// Dropping the future ends the work. A panic in it is a fault of the host.
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl AsyncFnOnce(&Engine) -> T + Send + 'static,
    ) -> Result<T> {
        let (mut reply, answer) = oneshot::channel();
        let _ = self.inbox.send(Some(Box::new(move |engine| {
            Box::pin(async move {
                tokio::select! {
                    result = work(&engine) => drop(reply.send(result)),
                    () = reply.closed() => {}
                }
            })
        })));
        answer
            .await
            .map_err(|_| Error::Host("the engine stopped in the middle of the work".into()))
    }
}
