//! Which of the system's functions a library may call where nothing confines it.

/// They work on memory, end the process or print to an open stream. The last are macOS's names.
const HARMLESS: &str = "malloc calloc realloc free aligned_alloc posix_memalign abort exit bcmp \
    bzero printf fprintf sprintf snprintf asprintf vprintf vfprintf vsprintf vsnprintf sscanf puts fputs \
    putc fputc putchar fwrite fflush perror stdout stderr atoi atol atoll atof abs labs qsort \
    bsearch tolower toupper isalnum isalpha isdigit isprint isspace isxdigit htonl htons ntohl \
    ntohs ceil ceilf floor floorf round roundf fabs fmod fmodf pow powf sqrt sqrtf exp expf log \
    logf ldexp frexp time gettimeofday clock_gettime \
    __stdoutp __stderrp __error __maskrune __tolower __toupper _DefaultRuneLocale __bzero \
    __chkstk_darwin _tlv_bootstrap";

/// The starts of more such names: the C library's, the compiler's, and then the C++ library's.
const HARMLESS_STARTS: &str = "mem str __ctype __errno __assert __isoc99_s __isoc23_s ose_verify \
    __asan __ubsan __sanitizer __stack_chk __cxa __gxx __dso __tls __aarch64_ __gcov _GLOBAL_ _Unwind \
    _Zn _Zd _ZT _ZSt _ZNS _ZNKS";

/// What the C++ library has for files.
const OF_FILES: [&str; 4] = ["fstream", "filebuf", "filesystem", "basic_file"];

/// What is not known to be harmless is not.
pub(super) fn is_harmless(symbol: &str) -> bool {
    let fortified = symbol.strip_prefix("__").and_then(|rest| rest.strip_suffix("_chk"));
    let name = fortified.unwrap_or(symbol);
    let is_known = HARMLESS.split_whitespace().any(|known| known == name)
        || HARMLESS_STARTS.split_whitespace().any(|start| name.starts_with(start));
    is_known && !OF_FILES.iter().any(|word| name.contains(word))
}

#[test]
fn only_what_stays_in_the_process_is_harmless() {
    let harmless = ["memcpy", "__snprintf_chk", "_Znwm", "__asan_report_load4"];
    assert!(harmless.into_iter().all(is_harmless));
    let ofstream = "_ZNSt14basic_ofstreamIcSt11char_traitsIcEEC1Ev";
    let others = ["socket", "fopen", "system", "unlink", "syscall", "curl_easy_init", ofstream];
    assert!(!others.into_iter().any(is_harmless));
}
