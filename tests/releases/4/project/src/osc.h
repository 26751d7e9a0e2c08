#include <stddef.h>
int last_byte(const char *packet, size_t size);
int write_slash(char *buffer, size_t size);
int address_len(const char *address);
int forget(int n);
int odd(int n);
int padded(int len);
int each(int (*handler)(int));
int save(int n);
void never(int n);
