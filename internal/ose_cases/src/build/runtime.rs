//! The C that every build has besides the library and the cases.

use ose_c::ObjectFile;
use ose_engine::isolation::TRACER;

/// A function whose address, beside the one in the library's file, tells where the library lies.
pub(crate) const ANCHOR: &str = "ose_verify_anchor";

/// Calls a case's function. It returns 0 if that aborted, and 2 if it ran out of steps.
pub(crate) const CATCH_ABORT: &str = "ose_verify_catch_abort";

/// Names the function that is told of each entry and return, and its first argument.
pub(crate) const SET_HOOK: &str = "ose_verify_set_hook";

/// The variable that leads to the engine's tracer, and the function that each block calls.
pub(crate) const TRACER_VARIABLE: &str = "ose_verify_tracer";
pub(crate) const BLOCK_CALLBACK: &str = "__sanitizer_cov_trace_pc";

/// Rust cannot call `setjmp`, and a fork for each abort would make exploring a hundred times slower.
const ALWAYS: &str = r#"
#define EXPORTED __attribute__((visibility("default")))
static sigjmp_buf after_call;
static volatile sig_atomic_t is_in_call;

EXPORTED void ose_verify_anchor(void) {}

static void on_abort(int signal)
{
    if (!is_in_call) _exit(128 + signal);
    siglongjmp(after_call, 1);
}

static void ose_verify_give_up(void)
{
    if (is_in_call)
        siglongjmp(after_call, 2);
}

EXPORTED int ose_verify_catch_abort(void (*function)(const void *), const void *host)
{
    static int is_installed;
    if (!is_installed) {
        struct sigaction action;
        memset(&action, 0, sizeof action);
        action.sa_handler = on_abort;
        action.sa_flags = SA_NODEFER;
        is_installed = sigaction(SIGABRT, &action, 0) == 0;
    }
    switch (sigsetjmp(after_call, 0)) {
    case 1:
        return is_in_call = 0;
    case 2:
        is_in_call = 0;
        return 2;
    }
    is_in_call = 1;
    function(host);
    is_in_call = 0;
    return 1;
}
"#;

/// Only the thread that makes the call is followed.
const HOOKS: &str = r#"
#define HOOK __attribute__((visibility("hidden"), no_instrument_function))
static __thread void (*hook)(void *, const void *, int);
static __thread void *hook_state;

EXPORTED void ose_verify_set_hook(void (*function)(void *, const void *, int), void *state)
{
    hook = function;
    hook_state = state;
}

HOOK void __cyg_profile_func_enter(void *function, void *site) { if (hook) hook(hook_state, function, 0); }
HOOK void __cyg_profile_func_exit(void *function, void *site) { if (hook) hook(hook_state, function, 1); }
"#;

pub(super) fn source(is_watched: bool, is_guided: bool) -> String {
    let includes = "#undef _XOPEN_SOURCE\n#define _XOPEN_SOURCE 700\n\
                    #include <setjmp.h>\n#include <signal.h>\n#include <stdint.h>\n#include <string.h>\n#include <unistd.h>\n";
    includes.to_owned()
        + &ObjectFile::with_c_linkage(
            &[ALWAYS, if is_watched { HOOKS } else { "" }, if is_guided { TRACER } else { "" }]
                .concat(),
        )
}
