//! The `ose-verify` command.

fn main() {
    ose_verify::main()
}
