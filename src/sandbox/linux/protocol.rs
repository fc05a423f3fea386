//! Messages between the judge and a launcher, over a socket that keeps their boundaries.

use std::ffi::CString;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::PathBuf;

use rustix::net::{
    self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::fork_server_terms::MAX_STREAMS;
use crate::access::Access;
use crate::command::ForkableId;
use crate::limits::RunLimits;
use crate::route::Sandbox;

/// This variable is set in a launcher's environment, and nowhere else.
pub const LAUNCHER_VARIABLE: &str = "RJUDGE_INTERNAL_LAUNCHER";
pub const MAX_MESSAGE_BYTES: usize = 64 << 10;

/// The first message to a launcher.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub route: Sandbox,
    pub access: Access,
    pub folder: PathBuf,
    pub features: KernelFeatures,
}

/// The features that a launcher uses if the kernel has them. Tests lower this to imitate old hosts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct KernelFeatures {
    pub newest_landlock: u8,
    pub user_notification: bool,
}

impl KernelFeatures {
    pub const ALL: Self = Self {
        newest_landlock: 6,
        user_notification: true,
    };
}

/// A command to run. It comes with a descriptor for each `Slot::Sent`, then one for `Target::Sent`.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub target: Target,
    pub forkable: Option<ForkableId>,
    pub args: Vec<CString>,
    pub env: Vec<CString>,
    pub slots: Vec<Slot>,
    pub limits: RunLimits,
}

#[derive(Serialize, Deserialize)]
pub enum Target {
    Sent,
    Path(CString),
    Nothing,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Slot {
    Null,
    Log,
    Sent,
}

pub fn send(
    socket: BorrowedFd,
    message: &impl Serialize,
    descriptors: &[BorrowedFd],
) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_STREAMS + 1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if bytes.len() > MAX_MESSAGE_BYTES
        || !(descriptors.is_empty() || control.push(SendAncillaryMessage::ScmRights(descriptors)))
    {
        return Err(io::Error::other("the command is too long"));
    }
    net::sendmsg(
        socket,
        &[IoSlice::new(&bytes)],
        &mut control,
        SendFlags::NOSIGNAL,
    )?;
    Ok(())
}

/// Returns a message and its descriptors, or `None` once the other side has gone.
pub fn receive<T: DeserializeOwned>(
    socket: BorrowedFd,
    buffer: &mut [u8],
) -> io::Result<Option<(T, Vec<OwnedFd>)>> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_STREAMS + 1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let received = net::recvmsg(
        socket,
        &mut [IoSliceMut::new(buffer)],
        &mut control,
        RecvFlags::CMSG_CLOEXEC,
    )?;
    let descriptors = control.drain().flat_map(|message| match message {
        RecvAncillaryMessage::ScmRights(descriptors) => descriptors.collect(),
        _ => Vec::new(),
    });
    let descriptors = descriptors.collect();
    if received
        .flags
        .intersects(ReturnFlags::TRUNC | ReturnFlags::CTRUNC)
    {
        return Err(io::Error::other(
            "a message was cut short; raise `ulimit -n`",
        ));
    }
    if received.bytes == 0 {
        return Ok(None);
    }
    Ok(Some((
        postcard::from_bytes(&buffer[..received.bytes]).map_err(io::Error::other)?,
        descriptors,
    )))
}
