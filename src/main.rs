//! The `rjudge` command.

fn main() -> std::process::ExitCode {
    rjudge::__main()
}
