/* What instrumented code calls. `tracer.rs` is the other half of these structs. */

#define EDGES 32768
#define NUMBERS 2048
#define TEXTS 128
#define TEXT_LEN 48
#define RAN 0x8000

struct ose_verify_numbers { uint32_t epoch, site, width, is_fixed; uint64_t sides[2]; };
struct ose_verify_texts { uint32_t epoch, site, lens[2]; unsigned char sides[2][TEXT_LEN]; };
struct ose_verify_tracer {
    uintptr_t slide, marks_len;
    uint16_t *marks;
    void (*at_limit)(void);
    uint64_t steps_left;
    uint32_t epoch, previous, touched_len, reached_len, is_first, is_reported;
    uint16_t touched[EDGES];
    unsigned char counts[EDGES];
    struct ose_verify_numbers numbers[NUMBERS];
    struct ose_verify_texts texts[TEXTS];
    uint16_t reached[RAN];
    unsigned char is_reached[RAN];
};

static struct ose_verify_tracer ose_verify_idle_tracer;
EXPORTED struct ose_verify_tracer *ose_verify_tracer = &ose_verify_idle_tracer;

#define CALLBACK __attribute__((visibility("hidden"), noinline)) void
#define INLINE static __inline__ __attribute__((always_inline))
#define CALLER ((uint32_t)((uintptr_t)__builtin_return_address(0) - ose_verify_tracer->slide))

CALLBACK __sanitizer_cov_trace_pc(void)
{
    struct ose_verify_tracer *const tracer = ose_verify_tracer;
    /* No two calls lie within a word. */
    const uint32_t block = CALLER / 4, hash = block * 2654435761u >> 17;
    const uint32_t edge = (hash ^ tracer->previous) % EDGES;
    const unsigned char count = tracer->counts[edge];
    /* All is read first, since a store of a byte could alias any of it. */
    uint16_t *const mark = block < tracer->marks_len ? tracer->marks + block : 0;
    const uint64_t steps_left = --tracer->steps_left;
    tracer->previous = hash / 2;
    tracer->counts[edge] = count + (count < 255);
    if (count == 0)
        tracer->touched[tracer->touched_len++ % EDGES] = edge;
    if (mark && *mark != RAN) {
        const uint16_t own = *mark % RAN;
        if (own && !tracer->is_reached[own]) {
            tracer->is_reached[own] = 1;
            tracer->reached[tracer->reached_len++ % RAN] = own;
        }
        tracer->is_first |= *mark < RAN;
        *mark |= RAN;
    }
    if (steps_left == 0)
        (tracer->at_limit ? tracer->at_limit : ose_verify_give_up)();
}

/* For what the sanitizer is sure to report. In a series that would only cost a report and a child. */
#define BEFORE_A_REPORT() (ose_verify_tracer->is_reported = 1, ose_verify_give_up(), ose_verify_tracer->is_reported = 0)

/* If `is_fixed`, the first is a constant. */
INLINE void ose_verify_numbers(uint32_t site, uint32_t width, uint32_t is_fixed, uint64_t a, uint64_t b)
{
    struct ose_verify_numbers *const slot = &ose_verify_tracer->numbers[site / 4 % NUMBERS];
    if (a == b)
        return;
    slot->epoch = ose_verify_tracer->epoch;
    slot->site = site;
    slot->width = width;
    slot->is_fixed = is_fixed;
    slot->sides[0] = a;
    slot->sides[1] = b;
}

#define COMPARISONS(width, type) \
    CALLBACK __sanitizer_cov_trace_cmp##width(type a, type b) { ose_verify_numbers(CALLER, width, 0, a, b); } \
    CALLBACK __sanitizer_cov_trace_const_cmp##width(type a, type b) { ose_verify_numbers(CALLER, width, 1, a, b); }
COMPARISONS(1, uint8_t)
COMPARISONS(2, uint16_t)
COMPARISONS(4, uint32_t)
COMPARISONS(8, uint64_t)

INLINE uint32_t ose_verify_bits(float real)
{
    uint32_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

CALLBACK __sanitizer_cov_trace_cmpf(float a, float b) { ose_verify_numbers(CALLER, 4, 0, ose_verify_bits(a), ose_verify_bits(b)); }
CALLBACK __sanitizer_cov_trace_cmpd(double a, double b) { ose_verify_numbers(CALLER, 4, 0, ose_verify_bits(a), ose_verify_bits(b)); }

/* `labels` has their count, their width in bits, and then each of them. */
CALLBACK __sanitizer_cov_trace_switch(uint64_t value, void *labels)
{
    const uint64_t *const words = (const uint64_t *)labels;
    uint32_t index;
    for (index = 0; index < words[0] && index < 64; index++)
        ose_verify_numbers(CALLER + 4 * 31 * index, words[1] / 8, 1, words[2 + index], value);
}

#ifndef __APPLE__
/* It reads no further than the function that it stands in for may. */
static void ose_verify_texts(uint32_t site, const void *a, const void *b, size_t most, int ends_at_nul)
{
    const unsigned char *const sides[2] = {(const unsigned char *)a, (const unsigned char *)b};
    struct ose_verify_texts found;
    uint32_t side, len, hash = site;
    for (side = 0; side < 2; side++) {
        for (len = 0; len < most && len < TEXT_LEN && (sides[side][len] || !ends_at_nul); len++)
            hash = hash * 31 + (found.sides[side][len] = sides[side][len]);
        found.lens[side] = len;
    }
    found.epoch = ose_verify_tracer->epoch;
    found.site = site;
    ose_verify_tracer->texts[hash % TEXTS] = found;
}

/* The linker sends the library's calls of each function here. */
#define WRAP(type, name, parameters, arguments, differs, most, ends_at_nul) \
    type __real_##name parameters; \
    __attribute__((visibility("hidden"))) type __wrap_##name parameters \
    { \
        type result = __real_##name arguments; \
        if (differs && ose_verify_tracer->epoch) \
            ose_verify_texts(CALLER, a, b, most, ends_at_nul); \
        return result; \
    }
WRAP(int, strcmp, (const char *a, const char *b), (a, b), result, TEXT_LEN, 1)
WRAP(int, strcasecmp, (const char *a, const char *b), (a, b), result, TEXT_LEN, 1)
WRAP(int, strncmp, (const char *a, const char *b, size_t n), (a, b, n), result, n, 1)
WRAP(int, strncasecmp, (const char *a, const char *b, size_t n), (a, b, n), result, n, 1)
WRAP(int, memcmp, (const void *a, const void *b, size_t n), (a, b, n), result, n, 0)
WRAP(int, bcmp, (const void *a, const void *b, size_t n), (a, b, n), result, n, 0)
WRAP(char *, strstr, (const char *a, const char *b), (a, b), !result, TEXT_LEN, 1)
#endif
