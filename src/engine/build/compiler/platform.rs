//! What building a program needs on each system.

pub struct Platform {
    /// The flags for every call of `rustc`.
    pub rust_flags: &'static [&'static str],
    /// The flag for a call of `rustc` that links.
    pub link_flag: &'static str,
    /// The flags for a problem's crates, in the form of `CARGO_ENCODED_RUSTFLAGS`.
    pub crate_flags: &'static str,
    /// The flags for a checker or an interactor in C or C++.
    pub c_flags: &'static [&'static str],
    /// The variables that a tool takes from the judge's own environment.
    pub inherited: &'static [&'static str],
    /// Whether the judge can read the line tables in a program.
    pub has_line_tables: bool,
    pub linker_cure: &'static str,
}

pub const PLATFORM: Platform = if cfg!(target_os = "macos") {
    MACOS
} else {
    LINUX
};

pub const STATIC_FLAG: &str = "-Ctarget-feature=+crt-static";

const LINUX: Platform = Platform {
    // A static program that is not position-independent starts soonest, and needs no file.
    rust_flags: &[STATIC_FLAG, "-Crelocation-model=static", "-Cstrip=symbols"],
    // Merging strings and hashing the output only slow the link. `std` drops the main thread's
    // thread-local values through a weak symbol, which a static link leaves out unless it is named.
    link_flag: "-Clink-arg=-Wl,-O0,--build-id=none,--undefined=__cxa_thread_atexit_impl",
    // In a static executable, the crate behind `rand` would read `/dev/urandom`, which tests lack.
    crate_flags: r#"--cfg=getrandom_backend="linux_getrandom""#,
    c_flags: &["-static", "-s"],
    inherited: &[],
    has_line_tables: true,
    linker_cure: "install a C toolchain with the static C library: \
        `apt install build-essential`, or `dnf install gcc glibc-static`",
};

/// macOS has no static programs, and keeps line tables in separate files.
const MACOS: Platform = Platform {
    rust_flags: &[],
    // This gives a stack of 512 MiB, the most that the linker allows. `setrlimit` stops at 64 MiB.
    link_flag: "-Clink-arg=-Wl,-stack_size,0x20000000",
    crate_flags: "",
    c_flags: &[],
    // `cc` finds the real compiler and the SDK through `xcrun`, which takes seconds to do so unless
    // it finds its cache in the user's own TMPDIR.
    inherited: &["DEVELOPER_DIR", "HOME", "SDKROOT", "TMPDIR"],
    has_line_tables: false,
    linker_cure: "install Apple's command line tools with `xcode-select --install`",
};
