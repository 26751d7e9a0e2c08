//! The C that shows a comparison's worker all that a case can see. `worker/witness` is the other half.

use std::collections::HashSet;

/// The static variable whose type is a pointer to that of a value. The debug information says
/// where each lies, so its address tells the worker the type. Where a local variable lies is not
/// recorded reliably under the sanitizer.
pub const TYPE_MARKER: &str = "ose_verify_type";

/// The variable that holds the worker's callbacks.
pub(crate) const CALLBACKS: &str = "ose_verify_witness";

/// What a comparison looks at, besides the cases' own variables.
#[derive(Clone, Debug, Default)]
pub struct Witnessed {
    /// The value of each call to one of these is kept. They have no scopes.
    pub functions: HashSet<String>,
    /// The variables that a header declares, and those that a prelude defines.
    pub globals: HashSet<String>,
    pub statics: HashSet<String>,
    /// The cases' C does not compile once it is made to show its values, and so shows only the last.
    pub is_left_alone: bool,
}

/// What the C tells of. It has these numbers below.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    CallBegins,
    CallEnds,
    /// A call has a value.
    Value,
    /// A function of the library has returned to the case.
    Returned,
    /// A variable has been declared, or its scope ends.
    Declared,
    Left,
}

impl Event {
    pub const ALL: [Self; 6] =
        [Self::CallBegins, Self::CallEnds, Self::Value, Self::Returned, Self::Declared, Self::Left];
}

pub(super) const UNWITNESSED: &str = "
#define OSE_VERIFY_TELL(event)
#define OSE_VERIFY_SHOW(event, name, it)
";

pub(super) const WITNESSING: &str = r#"
enum { OSE_VERIFY_CALL_BEGINS, OSE_VERIFY_CALL_ENDS, OSE_VERIFY_VALUE, OSE_VERIFY_RETURNED, OSE_VERIFY_DECLARED, OSE_VERIFY_LEFT };
#ifdef __cplusplus
#define OSE_VERIFY_ADDRESS(it) __builtin_addressof(it)
extern "C"
#else
#define OSE_VERIFY_ADDRESS(it) &(it)
#endif
void ose_verify_see(int, const char *, const volatile void *, __SIZE_TYPE__, const void *);
#define OSE_VERIFY_TELL(event) ose_verify_see(event, "", 0, 0, 0)
#define OSE_VERIFY_SHOW(event, name, it) __extension__ ({ \
    static __typeof__(it) *ose_verify_type __attribute__((used)); \
    ose_verify_see(event, name, OSE_VERIFY_ADDRESS(it), sizeof(it), &ose_verify_type); })

struct ose_verify_watch { const volatile void *variable; };
__attribute__((unused)) static void ose_verify_unwatch(struct ose_verify_watch *watch)
{
    ose_verify_see(OSE_VERIFY_LEFT, "", watch->variable, 0, 0);
}
#define OSE_VERIFY_WATCH(it) ose_verify_watch_##it __attribute__((cleanup(ose_verify_unwatch), unused)) = \
    { (OSE_VERIFY_SHOW(OSE_VERIFY_DECLARED, #it, it), OSE_VERIFY_ADDRESS(it)) }

#ifdef __cplusplus
namespace ose_verify_cpp {
struct caller { const char *name; ~caller() { OSE_VERIFY_TELL(OSE_VERIFY_RETURNED); } };
template <class T> __attribute__((noinline)) T &&operator,(T &&value, const caller &it)
{ OSE_VERIFY_SHOW(OSE_VERIFY_VALUE, it.name, value); return static_cast<T &&>(value); }
}
#define OSE_VERIFY_CALL(name, ...) (__VA_ARGS__, ose_verify_cpp::caller{name})
#else
#define OSE_VERIFY_CALL(name, ...) __extension__ ({ \
    enum { ose_verify_is_void = __builtin_types_compatible_p(__typeof__(__VA_ARGS__), void) }; \
    __auto_type ose_verify_value = __builtin_choose_expr(ose_verify_is_void, (__VA_ARGS__, 0), __VA_ARGS__); \
    if (!ose_verify_is_void) OSE_VERIFY_SHOW(OSE_VERIFY_VALUE, name, ose_verify_value); \
    OSE_VERIFY_TELL(OSE_VERIFY_RETURNED); \
    ose_verify_value; })
#endif
"#;

/// For the runtime. `errno` is a part of the result, so the worker is told it and cannot change it.
pub(super) const PASSING_ON: &str = r#"
struct ose_verify_callbacks {
    int (*see)(int, const char *, const volatile void *, size_t, const void *, int);
    void (*threw)(const char *, const char *, const void *, const void *);
};
EXPORTED struct ose_verify_callbacks ose_verify_witness = { 0, 0 };

void ose_verify_see(int event, const char *name, const volatile void *value, size_t size, const void *type)
{
    if (ose_verify_witness.see)
        errno = ose_verify_witness.see(event, name, value, size, type, errno);
}
"#;

/// For the runtime too. It shows the worker each exception that is caught, and where.
pub(super) const CATCHING: &str = r#"
#ifdef __cpp_exceptions
#ifdef __APPLE__
/* The linker wraps nothing, so the wrapper takes the symbol itself, within this library alone. */
__attribute__((visibility("hidden"))) void *__wrap___cxa_begin_catch(void *) __asm__("___cxa_begin_catch");
static void *__real___cxa_begin_catch(void *header)
{
    static void *const real = dlsym(RTLD_NEXT, "__cxa_begin_catch");
    return ((void *(*)(void *))real)(header);
}
#else
void *__real___cxa_begin_catch(void *);
#endif
__attribute__((visibility("hidden"), noinline)) void *__wrap___cxa_begin_catch(void *header)
{
    void *const caught = __real___cxa_begin_catch(header);
    if (ose_verify_witness.threw && !is_noting)
        note_exception(0, 0, __builtin_return_address(0));
    return caught;
}
#endif
"#;

pub(super) const WRAPPED: [&str; 1] = ["__cxa_begin_catch"];
