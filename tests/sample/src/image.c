/* New images. */
#include "internal.h"

#ifndef SAMPLE_FAULT
#define SAMPLE_FAULT SAMPLE_NO_FAULT
#endif
int sample_fault = SAMPLE_FAULT;

static const int32_t overhead = OSE_CONTEXT_MESSAGE_OVERHEAD;

/* Writes a context at `element`, whose size word is set, and returns its bundle. */
static ose_bundle write_context(char *element, const char *address, const char *parent)
{
    ose_bundle bundle = element + OSE_CONTEXT_BUNDLE_OFFSET;
    strcpy(element + 4, address);
    strcpy(element + 8, ",bbbiiiiib");
    write_word(bundle + OSE_CONTEXT_CACHE_OFFSET, OSE_CONTEXT_CACHE_SIZE);
    write_word(bundle + OSE_CONTEXT_PARENT_BUNDLE_OFFSET_OFFSET, (int32_t)(bundle - parent));
    write_word(bundle + OSE_CONTEXT_TOTAL_SIZE_OFFSET, read_word(element) - OSE_CONTEXT_BUNDLE_OFFSET);
    resize(bundle, HEADER_LEN);
    strcpy(bundle, "#bundle");
    return bundle;
}

static ose_bundle push_context(ose_bundle parent, const char *address, int32_t space)
{
    return write_context(append(parent, overhead + space - 4) - 4, address, parent);
}

ose_bundle sample_new_context(char *image, int32_t size)
{
    char *outer = image + 4;
    char *status = outer + HEADER_LEN;
    char *working = status + overhead + OSE_CONTEXT_STATUS_MESSAGE_SIZE;
    if (size % 4 != 0 || working - image + overhead > size) return NULL;
    write_word(image, size - 4);
    strcpy(outer, "#bundle");
    write_word(status, (int32_t)(working - status) - 4);
    write_context(status, "/sx", outer);
    write_word(working, (int32_t)(image + size - working) - 4);
    return write_context(working, "/cx", outer);
}

ose_bundle sample_new_vm(char *image, int32_t size, int32_t register_size)
{
    const char *const registers[] = {
        OSEVM_ADDR_INPUT, OSEVM_ADDR_STACK, OSEVM_ADDR_ENV, OSEVM_ADDR_CONTROL, OSEVM_ADDR_DUMP
    };
    const int32_t tags_len = padded(1 + OSEVM_CACHE_SIZE);
    const int32_t message_len = 4 + tags_len + 4 * OSEVM_CACHE_SIZE;
    const int32_t needed = 6 * overhead + 4 + message_len + 5 * register_size;

    ose_bundle vm = sample_new_context(image, size);
    if (!vm || register_size % 4 != 0 || image + size - vm - HEADER_LEN - 4 < needed) return NULL;
    char *message = append(push_context(vm, OSEVM_ADDR_CACHE, 4 + message_len), message_len);
    char *slots = message + 4 + tags_len;
    message[4] = ',';
    memset(message + 5, 'i', OSEVM_CACHE_SIZE);
    write_word(slots, 7);
    for (int i = 0; i < 5; i++)
        write_word(slots + 4 * (2 + i), (int32_t)(push_context(vm, registers[i], register_size) - vm));
    return vm;
}
