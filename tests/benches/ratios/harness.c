/* What a user of libFuzzer would write for the sample: its bytes fill the registers of a VM, which then runs. */
#include <setjmp.h>
#include <string.h>
#include "internal.h"

static jmp_buf refused;

/* The library is compiled with this in place of `abort`. */
void refuse(void) { longjmp(refused, 1); }

static ose_bundle register_in(ose_bundle vm, int index)
{
    ose_bundle table = vm + HEADER_LEN + OSE_CONTEXT_BUNDLE_OFFSET;
    return vm + read_word(table + size_of(table) - 4 * (OSEVM_CACHE_SIZE - 2 - index));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static _Alignas(16) char image[16384];
    memset(image, 0, sizeof image);
    if (setjmp(refused))
        return 0;
    ose_bundle vm = sample_new_vm(image, sizeof image, 1024);
    for (size_t at = 0; at + 2 <= size;) {
        ose_bundle target = register_in(vm, data[at] & 3);
        const int kind = data[at++] >> 2 & 3;
        char text[16] = {0};
        const size_t len = strnlen((const char *)data + at, size - at < 15 ? size - at : 15);
        memcpy(text, data + at, len);
        at += len + 1;
        if (kind == 0)
            sample_push_int(target, read_word(text));
        else if (kind == 1)
            sample_push_string(target, text);
        else
            sample_push_message(target, text, (int32_t)len);
    }
    sample_run(vm);
    return 0;
}
