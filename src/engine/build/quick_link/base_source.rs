//! The base of every quickly linked program: the standard library, the C library, and a `main`
//! that hands over to the program's own.
//!
//! It needs the unstable crate `test`, so it is compiled only by the judge and is not a module.
//! The judge appends the modules `fork_server` and `fork_server_terms` from the sandbox.
#![feature(test)]
#![no_main]

#[cfg(not(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu")))]
compile_error!("the quick link is written for x86-64 Linux with glibc");

extern crate test;

use std::arch::global_asm;
use std::ffi::{c_char, c_int, c_void};
use std::fmt::{self, Display, Formatter};

#[repr(C)]
pub struct Program {
    main: extern "C" fn(c_int, *const *const c_char) -> c_int,
    frames: *const c_void,
}

/// The quick link overwrites this in the file.
#[unsafe(no_mangle)]
static mut RJUDGE_PROGRAM: Program = Program {
    main,
    frames: std::ptr::null(),
};

/// This brings in the library that `#[test]` functions are compiled against. Any function of it will
/// do that is not inlined, and this one has no name of its own that could change.
#[used]
static TEST_LIBRARY: fn(&test::TestName, &mut Formatter) -> fmt::Result = Display::fmt;

// A program's thread-local variables go in this room.
global_asm!(
    ".pushsection .tdata,\"awT\",@progbits",
    ".balign 64",
    ".globl rjudge_thread_room",
    "rjudge_thread_room: .zero 1024",
    ".size rjudge_thread_room, 1024",
    ".popsection",
);

/// Brings in functions that compiled code may call although the standard library does not. The
/// program calls each through a stub, because the C library chooses some of them at the start.
macro_rules! stubs {
    ($($name:ident)*) => {
        $(global_asm!(
            concat!(".globl rjudge_stub_", stringify!($name)),
            concat!("rjudge_stub_", stringify!($name), ":"),
            concat!("jmp *", stringify!($name), "@GOTPCREL(%rip)"),
            options(att_syntax),
        );)*
    };
}

stubs! {
    _Unwind_Resume __errno_location bcmp memcmp memcpy memmove memset strlen
    __divti3 __modti3 __udivti3 __umodti3 __powidf2 __powisf2
    __fixdfti __fixsfti __fixunsdfti __fixunssfti __floattidf __floattisf __floatuntidf __floatuntisf
    acos asin atan atan2 cbrt ceil cos cosh exp exp2 exp10 expm1 floor fma fmax fmin fmod hypot
    ldexp log log10 log1p log2 pow rint round sin sincos sinh tan tanh trunc
    acosf asinf atanf atan2f cbrtf ceilf cosf expf exp2f floorf fmaf fmaxf fminf fmodf hypotf
    logf log10f log2f powf rintf roundf sinf sincosf tanf truncf
}

unsafe extern "C" {
    fn __register_frame(frames: *const c_void);
}

#[unsafe(no_mangle)]
extern "C" fn main(count: c_int, arguments: *const *const c_char) -> c_int {
    // A fork server has more powers than a test, so it reads nothing that came from the program.
    fork_server::serve_if_asked();
    // SAFETY: Nothing writes to the variable, and the quick link made `frames` point at a list of
    // tables that ends in a zero.
    let program = unsafe {
        let program = (&raw const RJUDGE_PROGRAM).read_volatile();
        __register_frame(program.frames);
        program
    };
    (program.main)(count, arguments)
}
