#include <stdexcept>
#include "reader.hpp"

int address_length(const char *packet, int size)
{
    if (size < SHORTEST)
        throw std::length_error("too short");
    int len = 0;
    while (len < size && packet[len])
        len++;
    return len;
}

int last_byte(const char *packet, int size)
{
    return packet[size];
}
