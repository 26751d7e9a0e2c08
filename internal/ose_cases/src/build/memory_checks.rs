//! What a build needs for its use of memory to be checked.

use std::path::Path;

use anyhow::{Result, bail};
use ose_c::Compiler;

/// With frame pointers, the sanitizer can say where a block was allocated and freed.
const ADDRESS_SANITIZER: [&str; 2] = ["-fsanitize=address", "-fno-omit-frame-pointer"];

/// A variable that is never set is not zero by luck, and is the same in any two builds.
pub(super) const FILL_VARIABLES: &str = "-ftrivial-auto-var-init=pattern";

/// No build can have one of these beside AddressSanitizer.
const RIVALS: [&str; 3] = ["thread", "memory", "hwaddress"];

/// GCC fills every variable, but not what `alloca` gives. The sanitizer is told of each such block.
pub(super) const FILLING_ALLOCA: &str = r#"
#ifndef __APPLE__
void __real___asan_alloca_poison(void *, size_t) __attribute__((weak));
__attribute__((visibility("hidden"))) void __wrap___asan_alloca_poison(void *block, size_t size)
{
    __real___asan_alloca_poison(block, size);
    memset(block, 0xfe, size);
}
#endif
"#;

pub(super) const WRAPPED: &[&str] = &["__asan_alloca_poison"];

/// What to add to the flags of `compiler`.
pub(super) fn flags(compiler: &Compiler) -> Vec<&'static str> {
    let lists = compiler.args.iter().filter_map(|arg| arg.to_str()?.strip_prefix("-fsanitize="));
    let has_a_rival = lists.flat_map(|list| list.split(',')).any(|name| RIVALS.contains(&name));
    let sanitizer = if has_a_rival { &[][..] } else { &ADDRESS_SANITIZER };
    // A report's stacks need the lines.
    let has_lines = compiler.args.iter().any(|arg| arg.as_encoded_bytes().starts_with(b"-g"));
    [sanitizer, if has_lines { &[] } else { &["-g1"] }, &[FILL_VARIABLES]].concat()
}

/// After a build has failed: an error if `compiler` lacks the checks. It writes in `folder`.
pub(super) fn ensure_supported(
    compiler: &Compiler,
    link_flags: &[String],
    folder: &Path,
) -> Result<()> {
    let links = |flags: &[&str]| {
        let empty = ["-w", "-x", compiler.language.name(), "/dev/null", "-o"];
        compiler
            .with(flags)
            .with(link_flags)
            .with(empty)
            .with([folder.join("probe.so")])
            .run("")
            .is_ok()
    };
    let remedy = match () {
        () if links(&flags(compiler)) || !links(&[]) => return Ok(()),
        () if !links(&[FILL_VARIABLES]) => {
            "install GCC 12, Clang 8 or a later one, and name it in $CC"
        }
        () => {
            "install its AddressSanitizer runtime, which is `libasan` for GCC and \
             `libclang-rt-dev` or `compiler-rt` for Clang"
        }
    };
    bail!(
        "the C compiler `{}` cannot check the library's use of memory; {remedy}, or put \
         `check-memory = false` under [library] to go on without those checks",
        compiler.program.display()
    )
}
