//! Starts a test by forking a waiting copy of its program, which is quicker than loading it.
//!
//! That copy is a fork server. It runs only the judge's code in `fork_server_source.rs`, and never
//! gets a test's streams, so nothing can pass through it from one test to the next. For each socket
//! that the launcher sends it, it forks a child. The child confines itself, reports on that socket,
//! receives its streams there, and only then runs the program. The next child is forked while a
//! test runs.

use std::ffi::CString;
use std::io::IoSliceMut;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SocketFlags,
    SocketType,
};
use rustix::process::{Pid, Signal};

use super::child::Spawner;
use super::protocol::{self, Request};
use crate::command::ForkableId;
use crate::limits::RunLimits;
use crate::reap::reap;

/// A solution may take turns with a checker and a reference.
const MAX_SERVERS: usize = 3;
/// After this many failures, the host is taken to be unfit for fork servers.
const MAX_FAILURES: u32 = 8;
/// The launcher answers no file call while it waits for a child, so it must not wait for ever.
const PATIENCE: Timespec = Timespec {
    tv_sec: 1,
    tv_nsec: 0,
};

/// The servers of the programs that ran last, with the latest at the end.
#[derive(Default)]
pub struct ForkServers {
    servers: Vec<ForkServer>,
    failures: u32,
}

/// What a child inherits from its server, and so must be the same for all of its tests.
#[derive(PartialEq)]
struct Inherited {
    program: ForkableId,
    args: Vec<CString>,
    limits: RunLimits,
}

struct ForkServer {
    inherited: Inherited,
    pid: Pid,
    control: OwnedFd,
    /// The socket of the child that will take the next test.
    next_child: Option<OwnedFd>,
}

impl ForkServers {
    /// Starts `program` with these streams. On `None`, none of its own code has run, and the caller
    /// must start it in the ordinary way.
    pub fn spawn(
        &mut self,
        spawner: &Spawner,
        request: &Request,
        streams: &[BorrowedFd],
        program: BorrowedFd,
        null: BorrowedFd,
    ) -> Option<Pid> {
        if !request.env.is_empty() || self.failures >= MAX_FAILURES {
            return None;
        }
        let inherited = Inherited {
            program: request.forkable?,
            args: request.args.clone(),
            limits: request.limits,
        };
        let known = self.servers.iter().position(|it| it.inherited == inherited);
        let server = known.map(|at| self.servers.remove(at)).or_else(|| {
            let (control, theirs) = socket_pair()?;
            let pid = spawner.spawn_fork_server(request, theirs.as_fd(), program, null);
            Some(ForkServer {
                inherited,
                pid: pid.ok()?,
                control,
                next_child: None,
            })
        });
        let started = server.and_then(|mut server| Some((server.start_test(streams)?, server)));
        let Some((pid, server)) = started else {
            self.failures += 1;
            spawner.take_error();
            return None;
        };
        self.servers.push(server);
        if self.servers.len() > MAX_SERVERS {
            self.servers.remove(0);
        }
        Some(pid)
    }
}

impl ForkServer {
    fn start_test(&mut self, streams: &[BorrowedFd]) -> Option<Pid> {
        let socket = self.next_child.take().or_else(|| self.ask_for_child())?;
        let child = wait_for_report(socket.as_fd())?;
        if !child.is_confined || protocol::send(socket.as_fd(), &0_u8, streams).is_err() {
            end(child.pid);
            return None;
        }
        self.next_child = self.ask_for_child();
        Some(child.pid)
    }

    fn ask_for_child(&self) -> Option<OwnedFd> {
        let (ours, theirs) = socket_pair()?;
        // The kernel then tells who wrote, by the id that the writer has in the launcher's view.
        net::sockopt::set_socket_passcred(&ours, true).ok()?;
        protocol::send(self.control.as_fd(), &0_u8, &[theirs.as_fd()]).ok()?;
        Some(ours)
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        end(self.pid);
        let waiting = self.next_child.as_ref();
        if let Some(child) = waiting.and_then(|socket| wait_for_report(socket.as_fd())) {
            end(child.pid);
        }
    }
}

struct Report {
    pid: Pid,
    is_confined: bool,
}

fn wait_for_report(socket: BorrowedFd) -> Option<Report> {
    let mut polled = [PollFd::new(&socket, PollFlags::IN)];
    rustix::io::retry_on_intr(|| poll(&mut polled, Some(&PATIENCE))).ok()?;
    let mut byte = [0];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmCredentials(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let buffers = &mut [IoSliceMut::new(&mut byte)];
    let received = net::recvmsg(socket, buffers, &mut control, RecvFlags::DONTWAIT).ok()?;
    // At the end of the stream the kernel gives a process id of 0, which must not be read.
    if received.bytes == 0 {
        return None;
    }
    match control.drain().next()? {
        RecvAncillaryMessage::ScmCredentials(writer) => Some(Report {
            pid: writer.pid,
            is_confined: byte == [1],
        }),
        _ => None,
    }
}

fn socket_pair() -> Option<(OwnedFd, OwnedFd)> {
    net::socketpair(
        AddressFamily::UNIX,
        SocketType::STREAM,
        SocketFlags::CLOEXEC,
        None,
    )
    .ok()
}

/// Kills a child of the launcher that has not been reaped yet, and reaps it.
fn end(pid: Pid) {
    let _ = rustix::process::kill_process(pid, Signal::KILL);
    let _ = reap(pid);
}
