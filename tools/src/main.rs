//! The `ose-verify` command.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[global_allocator]
static ALLOCATOR: ose_cases::Unsanitized = ose_cases::Unsanitized;

fn main() {
    ose_verify::main()
}
