#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "limit.h"
#include "osc.h"
static char *volatile copy;
int last_byte(const char *packet, size_t size) { return size % 4 == 1 ? packet[size] : 0; }
int write_slash(char *buffer, size_t size) { buffer[size % 4 == 3 ? size : 0] = '/'; return 1; }
int address_len(const char *address) {
    copy = strdup(address);
    const int len = (int)strlen(copy);
    if (len <= LIMIT) free(copy);
    copy = 0;
    return len;
}
int forget(int n) { copy = malloc(4); copy = 0; return n + 1; }
int odd(int n) { return n | 1; }
int padded(int len) { return (len + 4) & ~3; }
int each(int (*handler)(int)) { return handler(1); }
int save(int n) { FILE *file = fopen("../saved", "w"); return file ? fclose(file) : -1; }
void never(int n) { abort(); }
