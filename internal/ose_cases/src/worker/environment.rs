//! What a worker needs so that a sanitizer's report ends the case, and coverage data has a place.

use std::env;
use std::ffi::OsString;

use super::SANITIZER_EXIT;
use super::serve::{PRELOAD, USERS_PRELOAD};
use crate::build::Built;

const SANITIZER_OPTIONS: [&str; 4] =
    ["ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS", "LSAN_OPTIONS"];

/// The user's own options override these.
const USUAL_ASAN_OPTIONS: &str = concat!(
    // A size that no allocator could give is refused, as it is with no sanitizer.
    "allocator_may_return_null=1",
    // New blocks are not zero by luck.
    ":max_malloc_fill_size=67108864",
    ":detect_stack_use_after_return=1",
    // Each page that these take is one more for a child to fault in.
    ":quarantine_size_mb=16:max_uar_stack_size_log=16:malloc_context_size=8",
    // Two builds of one library are never in one process.
    ":detect_odr_violation=0:print_legend=0:",
);

/// The user's own options cannot override these.
const NEEDED_OPTIONS: &str = concat!(
    ":halt_on_error=1:abort_on_error=0:log_path=stderr:symbolize=0",
    // That check starts a process, and its report would hide that the library has called `exit`.
    ":leak_check_at_exit=0",
);

pub(super) fn environment(built: &Built) -> Vec<(&'static str, OsString)> {
    let needed = format!("{NEEDED_OPTIONS}:exitcode={SANITIZER_EXIT}");
    let options = |name| {
        let usual = if name == "ASAN_OPTIONS" { USUAL_ASAN_OPTIONS } else { "" };
        let users = env::var_os(name).unwrap_or_default();
        (name, OsString::from_iter([usual.into(), users, OsString::from(&needed)]))
    };
    let mut environment = Vec::from(SANITIZER_OPTIONS.map(options));
    if !built.preload.is_empty() {
        // An empty entry would stop macOS's loader.
        let users = env::var_os(PRELOAD).unwrap_or_default();
        let all = built
            .preload
            .iter()
            .map(|path| path.as_os_str())
            .chain((!users.is_empty()).then_some(&*users));
        environment.extend([
            (PRELOAD, all.collect::<Vec<_>>().join(":".as_ref())),
            (USERS_PRELOAD, users),
        ]);
    }
    // The stack of a thread that has ended would be kept, and seem to hold what the thread has lost.
    // After a colon at the end, a sanitizer would take the environment to have ended.
    let users = env::var_os("GLIBC_TUNABLES").filter(|tunables| !tunables.is_empty());
    let tunables =
        Vec::from_iter(users.into_iter().chain(["glibc.pthread.stack_cache_size=0".into()]));
    environment.push(("GLIBC_TUNABLES", tunables.join(":".as_ref())));
    // Without it, macOS's allocator says why it aborts only to a terminal.
    environment.push(("MallocDebugReport", "stderr".into()));
    // With `%m`, each child adds its counts to one file.
    let profile =
        env::var_os("LLVM_PROFILE_FILE").unwrap_or_else(|| built.folder.join("%m.profraw").into());
    environment.push(("LLVM_PROFILE_FILE", profile));
    environment
}
