//! Turns a set of system calls into a seccomp filter, and applies it to this process.

use std::collections::BTreeMap;

use libc::{c_int, c_long};
use rjudge_base::{Context, HostError};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use super::calls::Group;
use super::listener::Listener;
use super::procfs;

/// The position of an argument, its width, a comparison, and the value to compare it with.
///
/// The kernel reads only the low half of an `int`, so its width must be `Dword`. Otherwise a
/// command could escape a rule by setting bits in the high half.
pub type Condition = (u8, SeccompCmpArgLen, SeccompCmpOp, u64);

/// A call matches if it meets all conditions of any one of its rules.
#[derive(Clone, Default)]
pub struct Rules(Vec<(c_long, Vec<Condition>)>);

/// The action that makes a call return `errno` without running it. Zero stands for success.
pub fn failing(errno: c_int) -> SeccompAction {
    SeccompAction::Errno(errno as u32)
}

impl Rules {
    /// Matches these calls. They must have no rule with conditions in the same filter.
    pub fn always(self, group: Group) -> Self {
        let calls = group.concat().into_iter();
        calls.fold(self, |rules, call| rules.when(call, &[]))
    }

    pub fn when(mut self, call: c_long, conditions: &[Condition]) -> Self {
        self.0.push((call, conditions.to_vec()));
        self
    }

    /// Matches the call if the `int` at position `argument` has one of the values.
    pub fn when_any(self, call: c_long, argument: u8, values: &[u64]) -> Self {
        values.iter().fold(self, |rules, value| {
            let condition = (argument, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, *value);
            rules.when(call, &[condition])
        })
    }

    /// Matches the calls in `group`, except when the launcher makes one of `launchers_calls`.
    pub fn unless_by_launcher(self, group: Group, launchers_calls: &[c_long]) -> Self {
        let not_from_proc = [(
            0,
            SeccompCmpArgLen::Dword,
            SeccompCmpOp::Ne,
            procfs::DESCRIPTOR as u64,
        )];
        group.concat().into_iter().fold(self, |rules, call| {
            if launchers_calls.contains(&call) {
                rules.when(call, &not_from_proc)
            } else {
                rules.when(call, &[])
            }
        })
    }

    /// Takes `action` on the calls that match, and leaves the rest to other filters.
    pub fn apply(self, action: SeccompAction) -> Result<(), HostError> {
        let program = self.compile(action, SeccompAction::Allow)?;
        seccompiler::apply_filter(&program).context("apply seccomp")
    }

    /// Reports every other call as unknown to the kernel, which libraries are built to survive.
    pub fn allow_only_these(self) -> Result<(), HostError> {
        let program = self.compile(SeccompAction::Allow, failing(libc::ENOSYS))?;
        seccompiler::apply_filter(&program).context("apply seccomp")
    }

    /// Sends the calls that match to a listener. If the host offers none, it applies no filter.
    pub fn listen(self) -> Result<Option<Listener>, HostError> {
        // `seccompiler` has no action for this, so another action holds its place.
        let placeholder = SeccompAction::Trace(0);
        let mut program = self.compile(placeholder.clone(), SeccompAction::Allow)?;
        let placeholder = ((libc::BPF_RET | libc::BPF_K) as u16, u32::from(placeholder));
        for instruction in &mut program {
            if (instruction.code, instruction.k) == placeholder {
                instruction.k = libc::SECCOMP_RET_USER_NOTIF;
            }
        }
        Ok(Listener::install(&program).ok())
    }

    fn compile(
        self,
        matched: SeccompAction,
        otherwise: SeccompAction,
    ) -> Result<BpfProgram, HostError> {
        let build = || -> Result<BpfProgram, BackendError> {
            let mut rules: BTreeMap<i64, Vec<SeccompRule>> = BTreeMap::new();
            for (call, conditions) in self.0 {
                let alternatives = rules.entry(call).or_default();
                if !conditions.is_empty() {
                    let conditions =
                        conditions
                            .into_iter()
                            .map(|(argument, width, test, value)| {
                                SeccompCondition::new(argument, width, test, value)
                            });
                    alternatives.push(SeccompRule::new(conditions.collect::<Result<_, _>>()?)?);
                }
            }
            let architecture = std::env::consts::ARCH.try_into()?;
            SeccompFilter::new(rules, otherwise, matched, architecture)?.try_into()
        };
        build().context("build a seccomp filter")
    }
}
