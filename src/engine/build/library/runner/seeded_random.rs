// Gives a test the same random bytes in every run, so that a solution always gets one verdict.
//
// Crates ask for such bytes in many ways, but all of them end in one system call. So a seccomp
// filter turns that call into a signal, and the handler answers it.

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn start(_seed: u64) {}

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use linux::start;

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux {
    use std::ffi::{c_int, c_long, c_void};
    use std::sync::atomic::{AtomicU64, Ordering};

    /// The numbers of the calls, and where the registers are in a `ucontext_t`, counted in words.
    struct Machine {
        prctl: c_long,
        getrandom: u32,
        buffer: usize,
        length: usize,
        result: usize,
    }

    const MACHINE: Machine = if cfg!(target_arch = "x86_64") {
        Machine { prctl: 157, getrandom: 318, buffer: 13, length: 14, result: 18 }
    } else {
        Machine { prctl: 167, getrandom: 278, buffer: 23, length: 24, result: 23 }
    };
    const SIGSYS: c_int = 31;
    const SA_SIGINFO: c_int = 4;
    const PR_SET_NO_NEW_PRIVS: c_long = 38;
    const SYS_SECCOMP: c_long = if cfg!(target_arch = "x86_64") { 317 } else { 277 };
    const SECCOMP_SET_MODE_FILTER: c_long = 1;
    const NOTHING: c_long = 0;

    /// C's `struct sigaction`.
    #[repr(C)]
    struct Action {
        handler: unsafe extern "C" fn(c_int, *mut c_void, *mut usize),
        mask: [u64; 16],
        flags: c_int,
        restorer: usize,
    }

    /// C's `struct sock_filter` and `struct sock_fprog`.
    #[repr(C)]
    struct Instruction(u16, u8, u8, u32);
    #[repr(C)]
    struct Filter(u16, *const Instruction);

    unsafe extern "C" {
        fn sigaction(signal: c_int, action: *const Action, old: *mut Action) -> c_int;
        fn syscall(number: c_long, ...) -> c_long;
    }

    static STATE: AtomicU64 = AtomicU64::new(0);

    unsafe extern "C" fn answer(_signal: c_int, _info: *mut c_void, context: *mut usize) {
        // SAFETY: The kernel passes the caller's registers, and the caller gave a buffer of this
        // length for the kernel to fill.
        unsafe {
            let (buffer, length) = (*context.add(MACHINE.buffer), *context.add(MACHINE.length));
            for offset in 0..length {
                *((buffer + offset) as *mut u8) = crate::next_random(&STATE) as u8;
            }
            *context.add(MACHINE.result) = length;
        }
    }

    pub fn start(seed: u64) {
        const LOAD_CALL: Instruction = Instruction(0x20, 0, 0, 0);
        const SKIP_UNLESS_GETRANDOM: Instruction = Instruction(0x15, 0, 1, MACHINE.getrandom);
        const TRAP: Instruction = Instruction(0x06, 0, 0, 0x0003_0000);
        const ALLOW: Instruction = Instruction(0x06, 0, 0, 0x7fff_0000);
        STATE.store(seed, Ordering::Relaxed);
        let action = Action { handler: answer, mask: [0; 16], flags: SA_SIGINFO, restorer: 0 };
        let program = [LOAD_CALL, SKIP_UNLESS_GETRANDOM, TRAP, ALLOW];
        let filter = Filter(program.len() as u16, program.as_ptr());
        // SAFETY: Each pointer is to a value that outlives the call, which only reads it.
        unsafe {
            if sigaction(SIGSYS, &action, std::ptr::null_mut()) == 0 {
                syscall(MACHINE.prctl, PR_SET_NO_NEW_PRIVS, 1 as c_long, NOTHING, NOTHING, NOTHING);
                syscall(SYS_SECCOMP, SECCOMP_SET_MODE_FILTER, NOTHING, &raw const filter);
            }
        }
    }
}
