//! The short seccomp filter that each child adds, to take away the launcher's own powers.
//!
//! The kernel compiles it anew for every test, at a cost that grows with its length. So it is
//! assembled by hand, in a third of the instructions that `seccompiler` would use. It need not
//! check the architecture, because the launcher's filters do that.

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, c_long};
use rjudge_base::{Context, HostError};
use seccompiler::{BpfProgram, SeccompAction, sock_filter};

use super::fork_server_terms::OWN_PID;

/// These are offsets in `struct seccomp_data`. On a little-endian machine, the low half of an
/// argument comes first, and that half is all of an `int`.
const NUMBER_OFFSET: u32 = 0;
const FIRST_ARGUMENT_OFFSET: u32 = 16;

/// What a call's first argument must be for the call to be denied.
#[derive(Clone, Copy)]
pub enum FirstArgument {
    Is(u32),
    IsNot(u32),
    IsNotOwnPid,
    HasAnyOf(u32),
    Lacks(u32),
}

pub struct ChildFilter(BpfProgram);

impl ChildFilter {
    /// Builds a filter that takes the action `denial` on the given calls, and allows the rest.
    pub fn denying(
        always: &[c_long],
        sometimes: &[(c_long, FirstArgument)],
        denial: SeccompAction,
    ) -> Self {
        let instruction = |code: u32, k: u32, jt: u8, jf: u8| sock_filter {
            code: code as u16,
            jt,
            jf,
            k,
        };
        let load = |offset: u32| instruction(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
        // The last two instructions allow and deny. A jump says how many instructions to skip.
        let allow_at = 1 + always.len() + 3 * sometimes.len();
        let to_allow = |program: &BpfProgram| (allow_at - program.len() - 1) as u8;
        let mut program = vec![load(NUMBER_OFFSET)];
        for call in always {
            program.push(instruction(
                BPF_JMP | BPF_JEQ,
                *call as u32,
                to_allow(&program) + 1,
                0,
            ));
        }
        for (call, argument) in sometimes {
            program.extend([
                instruction(BPF_JMP | BPF_JEQ, *call as u32, 0, 2),
                load(FIRST_ARGUMENT_OFFSET),
            ]);
            let allow = to_allow(&program);
            let deny = to_allow(&program) + 1;
            program.push(match *argument {
                FirstArgument::Is(value) => instruction(BPF_JMP | BPF_JEQ, value, deny, allow),
                FirstArgument::IsNot(value) => instruction(BPF_JMP | BPF_JEQ, value, allow, deny),
                FirstArgument::IsNotOwnPid => instruction(BPF_JMP | BPF_JEQ, OWN_PID, allow, deny),
                FirstArgument::HasAnyOf(flags) => {
                    instruction(BPF_JMP | BPF_JSET, flags, deny, allow)
                }
                FirstArgument::Lacks(flag) => instruction(BPF_JMP | BPF_JSET, flag, allow, deny),
            });
        }
        program.extend(
            [SeccompAction::Allow, denial].map(|action| instruction(BPF_RET, action.into(), 0, 0)),
        );
        Self(program)
    }

    /// Returns the instructions as a fork server reads them: two decimal numbers for each.
    pub fn as_words(&self) -> String {
        let words = |it: &sock_filter| {
            let [low, high] = it.code.to_le_bytes();
            format!(
                "{} {} ",
                u32::from_le_bytes([low, high, it.jt, it.jf]),
                it.k
            )
        };
        self.0.iter().map(words).collect()
    }

    pub fn apply(&mut self) -> Result<(), HostError> {
        self.0
            .iter_mut()
            .filter(|instruction| instruction.k == OWN_PID)
            .for_each(|instruction| instruction.k = std::process::id());
        seccompiler::apply_filter(&self.0).context("apply seccomp")
    }
}
