//! What stands in for `memcpy`, `memmove` and `memset` in a traced build.

use super::Tracing;

/// It makes the sanitizer's checks and no others, and leaves each report to the sanitizer.
///
/// The sanitizer reads its notes on a whole range before the first byte is touched. For a wild size
/// that takes long enough to pass for a hang, though a guard page lies a few bytes on. And GCC's
/// `memmove` goes byte by byte, each of which is a trap when writes are followed.
const CHECKING: &str = r#"
#ifndef BEFORE_A_REPORT
#define BEFORE_A_REPORT() (void)0
#endif
#define STRIDE ((size_t)1 << 20)
void *__asan_region_is_poisoned(void *, size_t) __attribute__((weak));
void *__memmove_chk(void *, const void *, size_t, size_t) __attribute__((weak));

/* Whether the sanitizer has nothing against the range. A long one faults here if it has a hole. */
static int ose_verify_is_sound(const void *start, size_t size, int is_written)
{
    char *next = (char *)start;
    if ((uintptr_t)start + size < (uintptr_t)start)
        BEFORE_A_REPORT();
    if (size > PTRDIFF_MAX)
        return 0;
    for (; size > STRIDE; size -= STRIDE, next += STRIDE) {
        if (__asan_region_is_poisoned(next, STRIDE)) {
            BEFORE_A_REPORT();
            return 0;
        }
        if (is_written)
            __atomic_fetch_xor((volatile char *)next + STRIDE, 0, __ATOMIC_RELAXED);
        else
            (void)*((volatile char *)next + STRIDE);
    }
    return !__asan_region_is_poisoned(next, size);
}

/* Whether it is one that the sanitizer reports. The user's options can tell it not to. */
static int ose_verify_is_an_overlap(const void *to, const void *from, size_t size)
{
    const uintptr_t apart = to > from ? (uintptr_t)to - (uintptr_t)from : (uintptr_t)from - (uintptr_t)to;
    const char *options;
    if (apart == 0 || apart >= size)
        return 0;
    options = getenv("ASAN_OPTIONS");
    return options && !strstr(options, "suppressions") && !strstr(options, "replace_intrin");
}

/* A library may wrap these for itself. */
#define STAND_IN __attribute__((visibility("hidden"), weak)) void *

/* It may also have functions of these names, which must run just as they are called. */
#define IS_CHECKED(name) \
    ((void *)__real_##name == (void *)__interceptor_##name && __asan_region_is_poisoned)
#define ALWAYS(name) __asan_region_is_poisoned

typedef void *ose_verify_copy(void *, const void *, size_t);
typedef void *ose_verify_set(void *, int, size_t);
ose_verify_copy __real_memcpy, __real_memmove;
ose_verify_set __real_memset;
__attribute__((weak)) ose_verify_copy __interceptor_memcpy, __interceptor_memmove, __real___asan_memcpy, __real___asan_memmove;
__attribute__((weak)) ose_verify_set __interceptor_memset, __real___asan_memset;

#define MOVE(name, by, is_checked) \
    STAND_IN __wrap_##name(void *to, const void *from, size_t size) \
    { \
        void *(*volatile unchecked)(void *, const void *, size_t, size_t) = __memmove_chk; \
        if (is_checked(by) && ose_verify_is_sound(from, size, 0) && ose_verify_is_sound(to, size, 1) && unchecked) \
            return unchecked(to, from, size, size); \
        return __real_##by(to, from, size); \
    }
#define COPY(name, is_checked) \
    STAND_IN __wrap_##name(void *to, const void *from, size_t size) \
    { \
        if (is_checked(name) && ose_verify_is_an_overlap(to, from, size)) \
            BEFORE_A_REPORT(); \
        else if (is_checked(name) && size > STRIDE && ose_verify_is_sound(from, size, 0)) \
            ose_verify_is_sound(to, size, 1); \
        return __real_##name(to, from, size); \
    }
#define SET(name, is_checked) \
    STAND_IN __wrap_##name(void *to, int byte, size_t size) \
    { \
        if (is_checked(name) && size > STRIDE) \
            ose_verify_is_sound(to, size, 1); \
        return __real_##name(to, byte, size); \
    }
MOVE(memmove, memmove, IS_CHECKED)
MOVE(__asan_memmove, __asan_memmove, ALWAYS)
SET(memset, IS_CHECKED)
SET(__asan_memset, ALWAYS)
"#;

const REFUSING_OVERLAPS: &str = "COPY(memcpy, IS_CHECKED)\nCOPY(__asan_memcpy, ALWAYS)\n";

/// An overlap in `memcpy` nearly always does what `memmove` would. If the sanitizer stopped an old
/// revision there, nothing that the call goes on to do could be compared.
const TOLERATING_OVERLAPS: &str =
    "MOVE(memcpy, memmove, IS_CHECKED)\nMOVE(__asan_memcpy, __asan_memmove, ALWAYS)\n";

pub(super) const WRAPPED: [&str; 6] =
    ["memcpy", "memmove", "memset", "__asan_memcpy", "__asan_memmove", "__asan_memset"];

/// Apple's linker cannot send the library's calls there.
pub(super) fn source(tracing: Tracing) -> String {
    let overlaps = match tracing {
        Tracing::Comparison => TOLERATING_OVERLAPS,
        Tracing::Search | Tracing::Entries => REFUSING_OVERLAPS,
    };
    format!("\n#ifndef __APPLE__{CHECKING}{overlaps}#endif\n")
}
