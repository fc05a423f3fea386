//! Finds out which route works on this host.

use std::path::PathBuf;
use std::time::Duration;

use rjudge_base::{Bytes, HostError};

use super::cell::Cell;
use super::protocol::KernelFeatures;
use crate::access::Access;
use crate::command::{Command, Program};
use crate::limits::RunLimits;
use crate::outcome::Ending;
use crate::route::Sandbox;

const TRIAL_LIMITS: RunLimits = RunLimits {
    cpu: Duration::from_secs(1),
    idle: Duration::from_secs(20),
    memory: Bytes::mib(256),
    file_size: Bytes::mib(1),
};

pub async fn probe(
    route: Sandbox,
    readable: &[PathBuf],
    features: KernelFeatures,
) -> Result<Cell, HostError> {
    let mut cell = Cell::open_with(route, Access::Tool(readable.to_vec()), features)?;
    let trial = Command::new(Program::Nothing, TRIAL_LIMITS);
    match cell.run(trial).await?.ending {
        Ending::Exited(0) => Ok(cell),
        other => Err(HostError(format!("a trial process ended with {other:?}"))),
    }
}

pub async fn choose(
    wanted: Option<Sandbox>,
    readable: &[PathBuf],
    features: KernelFeatures,
) -> Result<(Sandbox, Cell), HostError> {
    let routes = match wanted {
        Some(route) => vec![route],
        None => vec![Sandbox::Landlock, Sandbox::Namespaces],
    };
    let mut reasons = String::new();
    for route in routes {
        match probe(route, readable, features).await {
            Ok(cell) => return Ok((route, cell)),
            Err(error) => reasons += &format!("\n  {route}: {error}\n    {}", route.cure()),
        }
    }
    Err(HostError(format!("the sandbox cannot start{reasons}")))
}
