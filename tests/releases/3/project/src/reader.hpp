int address_length(const char *packet, int size);
int last_byte(const char *packet, int size);
