//! The `ose-verify` command.

fn main() -> std::process::ExitCode {
    ose_verify::main()
}
