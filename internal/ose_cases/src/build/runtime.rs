//! The C that every build has besides the library and the cases.

use ose_c::ObjectFile;
use ose_engine::isolation::tracer_source;

use super::memory_checks::FILLING_ALLOCA;
use super::witness::{CATCHING, PASSING_ON};
use super::{Instrumentation, Tracing, copies};

/// A function whose address, beside the one in the library's file, tells where the library lies.
pub(crate) const ANCHOR: &str = "ose_verify_anchor";

/// Calls a case's function. It returns 1 if that returned, and 3 if it threw.
pub(crate) const CALL: &str = "ose_verify_call";
/// The same where nothing can catch, so that an exception aborts with the stack of its `throw`.
pub(crate) const CALL_UNCAUGHT: &str = "ose_verify_call_uncaught";
/// As `CALL`, and it returns 0 if the function aborted, and 2 if it ran out of steps.
pub(crate) const CATCH_ABORT: &str = "ose_verify_catch_abort";

/// Names the function that is told of each return, and its first argument.
pub(crate) const SET_HOOK: &str = "ose_verify_set_hook";

/// The variable that leads to the engine's tracer, and the function that each block calls.
pub(crate) const TRACER_VARIABLE: &str = "ose_verify_tracer";
pub(crate) const BLOCK_CALLBACK: &str = "__sanitizer_cov_trace_pc";

const INCLUDES: &str = r#"
#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#ifdef __APPLE__
#define _DARWIN_C_SOURCE 1
#include <dlfcn.h>
#endif
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>
#include <stdlib.h>
#ifdef __cplusplus
#include <cxxabi.h>
#include <exception>
#include <pthread.h>
#include <string>
#include <typeinfo>
#endif
#define EXPORTED __attribute__((visibility("default")))
"#;

/// To end the calling thread would unwind through frames that abort on that, as an assertion does.
const ENDING_THREADS: &str = r#"
static __thread int is_the_caller;

#ifndef __APPLE__
static void exit_if_the_caller(void)
{
    static const char said[] = "it has ended the thread that called it\n";
    if (is_the_caller)
        exit(write(2, said, sizeof said - 1) < 0);
}

#define WRAP_EXIT(name, type) \
    void __real_##name(type) __attribute__((weak)); \
    __attribute__((visibility("hidden"))) void __wrap_##name(type result) \
    { \
        exit_if_the_caller(); \
        __real_##name(result); \
    }
WRAP_EXIT(pthread_exit, void *)
WRAP_EXIT(thrd_exit, int)
#endif
"#;

pub(super) const WRAPPED: &[&str] = &["pthread_exit", "thrd_exit"];

/// An exception must not reach Rust. `ose_verify_listener` is how the host's struct starts.
const CALLING: &str = r#"
#ifdef __cpp_exceptions
struct ose_verify_listener {
    void (*threw)(const void *host, const char *type, const char *what, int is_expected);
};

static __thread int is_noting;

/* `handler` is where it was caught, if that may be within the library. */
static void note_exception(const void *host, int is_expected, const void *handler)
{
    const int error = errno;
    const std::type_info *type = abi::__cxa_current_exception_type();
    char *name = type ? abi::__cxa_demangle(type->name(), 0, 0, 0) : 0;
    std::string what;
    is_noting = 1;
    try { throw; }
    catch (const std::exception &exception) { what = exception.what() ? exception.what() : ""; }
    catch (const std::string &text) { what = text; }
    catch (const char *text) { what = text ? text : ""; }
    catch (...) {}
    is_noting = 0;
    if (ose_verify_witness.threw) {
        const std::exception_ptr thrown = std::current_exception();
        const void *object;
        memcpy(&object, (const void *)&thrown, sizeof object);
        ose_verify_witness.threw(name ? name : "an exception", what.c_str(), object, handler);
    }
    if (host)
        ((const ose_verify_listener *)host)->threw(host, name ? name : "an exception", what.c_str(), is_expected);
    free(name);
    errno = error;
}

void ose_verify_note_exception(const void *host, int is_expected)
{
    note_exception(host, is_expected, 0);
}

EXPORTED int ose_verify_call(void (*function)(const void *), const void *host)
{
    is_the_caller = 1;
    try { function(host); } catch (...) { ose_verify_note_exception(host, 0); return 3; }
    return 1;
}

EXPORTED int ose_verify_call_uncaught(void (*function)(const void *), const void *host)
{
    pthread_t thread;
    return !pthread_create(&thread, 0, (void *(*)(void *))function, (void *)host) && !pthread_join(thread, 0);
}
#else
EXPORTED int ose_verify_call(void (*function)(const void *), const void *host)
{
    is_the_caller = 1;
    function(host);
    return 1;
}
#endif
"#;

/// Rust cannot call `setjmp`, and a fork for each abort would make exploring a hundred times slower.
/// A jump must stay on its own thread, and cross no frame of Rust's: `callbacks` counts those.
const CATCHING_ABORTS: &str = r#"
#ifdef __APPLE__
#define ABORT_BLOCKS_SIGNALS 1
#else
#define ABORT_BLOCKS_SIGNALS 0
#endif
static sigjmp_buf after_call;
static volatile sig_atomic_t is_in_call;
static const volatile int *callbacks;
static struct sigaction uncaught;

EXPORTED void ose_verify_anchor(void) {}

static int may_jump(void)
{
    return is_in_call && is_the_caller && !*callbacks;
}

static void on_abort(int signal, siginfo_t *info, void *context)
{
    if (may_jump())
        siglongjmp(after_call, 1);
    uncaught.sa_sigaction(signal, info, context);
}

static void ose_verify_give_up(void)
{
    if (may_jump())
        siglongjmp(after_call, 2);
}

EXPORTED int ose_verify_catch_abort(void (*function)(const void *), const void *host, const int *depth)
{
    int end;
    if (!callbacks) {
        struct sigaction action;
        memset(&action, 0, sizeof action);
        action.sa_sigaction = on_abort;
        action.sa_flags = SA_NODEFER | SA_SIGINFO;
        sigaction(SIGABRT, &action, &uncaught);
        callbacks = depth;
    }
    switch (sigsetjmp(after_call, ABORT_BLOCKS_SIGNALS)) {
    case 1:
        return is_in_call = 0;
    case 2:
        is_in_call = 0;
        return 2;
    }
    is_in_call = 1;
    end = ose_verify_call(function, host);
    is_in_call = 0;
    return end;
}
"#;

/// Only the thread that makes the call is followed.
const HOOKS: &str = r#"
#define HOOK __attribute__((visibility("hidden"), no_instrument_function))
static __thread void (*hook)(void *, const void *);
static __thread void *hook_state;

EXPORTED void ose_verify_set_hook(void (*function)(void *, const void *), void *state)
{
    hook = function;
    hook_state = state;
}

HOOK void __cyg_profile_func_enter(void *function, void *site) {}
HOOK void __cyg_profile_func_exit(void *function, void *site) { if (hook) hook(hook_state, function); }
"#;

pub(super) fn source(
    instrumentation: Instrumentation,
    is_guided: bool,
    checks_memory: bool,
) -> String {
    let Instrumentation { is_watched, tracing } = instrumentation;
    let is_compared = tracing == Some(Tracing::Comparison);
    INCLUDES.to_owned()
        + &ObjectFile::with_c_linkage(
            &[
                ENDING_THREADS,
                PASSING_ON,
                CALLING,
                if is_compared { CATCHING } else { "" },
                CATCHING_ABORTS,
                if checks_memory { FILLING_ALLOCA } else { "" },
                if is_watched { HOOKS } else { "" },
                &if is_guided { tracer_source() } else { String::new() },
                &tracing.map(copies::source).unwrap_or_default(),
            ]
            .concat(),
        )
}
