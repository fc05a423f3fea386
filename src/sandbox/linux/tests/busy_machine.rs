//! Waiting for a processor is never mistaken for sleeping.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

use super::support::{LIMITS, assert_succeeded, command, guest, guest_bytes, routes};
use crate::linux::Cell;
use crate::private_folder::PrivateFolder;
use crate::{Access, Ending, Outcome, RunLimits, Sandbox, Stop};

const SHORT_IDLE: RunLimits = RunLimits {
    idle: Duration::from_millis(300),
    ..LIMITS
};

/// Runs `work` on one processor, which it shares with this many threads that never sleep.
fn beside_busy_loops<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> T {
    let mut one = CpuSet::new();
    one.set(sched_getcpu());
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..count {
            scope.spawn(|| {
                sched_setaffinity(None, &one).unwrap();
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::spin_loop();
                }
            });
        }
        let worker = scope.spawn(|| {
            sched_setaffinity(None, &one).unwrap();
            work()
        });
        let result = worker.join();
        is_done.store(true, Ordering::Relaxed);
        result.unwrap()
    })
}

/// Runs the guest in a new cell, whose folder holds a copy of the guest for a tool to start.
fn run(route: Sandbox, access: Access, limits: RunLimits, args: &[&str]) -> Outcome {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    runtime.unwrap().block_on(async {
        let guest = guest();
        let mut cell = Cell::open(route, access, PrivateFolder::new().unwrap()).unwrap();
        // Another process writes the copy. If this one did, a fork in another test could inherit
        // the open file, and the kernel would refuse to run it.
        let mut install = std::process::Command::new("install");
        install.arg("/dev/stdin").arg(cell.folder().join("guest"));
        assert!(
            install
                .stdin(guest.try_clone().unwrap())
                .status()
                .unwrap()
                .success()
        );
        let mut command = command(&guest, args);
        command.limits = limits;
        cell.run(command).await.unwrap()
    })
}

fn run_at_lowest_priority(route: Sandbox, access: Access, args: &[&str]) -> Outcome {
    guest_bytes();
    beside_busy_loops(1, || {
        // On Linux this changes only the calling thread, and the processes that it starts.
        rustix::process::setpriority_process(None, 19).unwrap();
        run(route, access, SHORT_IDLE, args)
    })
}

#[tokio::test]
async fn work_in_a_spawned_thread_finishes() {
    let outcome = run_at_lowest_priority(routes().await[0], Access::Nothing, &["work-in-thread"]);
    assert_succeeded(&outcome);
    assert!(outcome.waited_for_processor > SHORT_IDLE.idle);
}

#[tokio::test]
async fn work_in_a_tools_grandchild_finishes() {
    let args = ["spawn", "./guest", "spawn", "./guest", "work-in-thread"];
    let route = *routes().await.last().unwrap();
    assert_succeeded(&run_at_lowest_priority(
        route,
        Access::Tool(Vec::new()),
        &args,
    ));
}

#[test]
fn a_command_that_gets_almost_no_time_is_starved() {
    let limits = RunLimits {
        cpu: Duration::from_millis(100),
        ..SHORT_IDLE
    };
    guest_bytes();
    let args = ["spawn", "/usr/bin/nice", "-n19", "./guest", "work-for-ever"];
    let starved = || run(Sandbox::None, Access::Tool(Vec::new()), limits, &args);
    assert_eq!(
        beside_busy_loops(8, starved).ending,
        Ending::Stopped(Stop::Starved)
    );
}

#[tokio::test]
async fn a_deadlock_in_a_thread_or_in_a_tools_child_is_idle() {
    for route in routes().await {
        for (access, args) in [
            (Access::Nothing, &["deadlock"][..]),
            (Access::Tool(Vec::new()), &["spawn", "./guest", "deadlock"]),
        ] {
            let outcome = std::thread::spawn(move || run(route, access, SHORT_IDLE, args));
            assert_eq!(outcome.join().unwrap().ending, Ending::Stopped(Stop::Idle));
        }
    }
}
