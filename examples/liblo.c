// An adapter for liblo: cc liblo.c -llo -o adapter && ose-verify grade --only decode,encode,match -- ./adapter
#include <inttypes.h>
#include <lo/lo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROOM = 1 << 18 }; // No request is longer.

static FILE *out;   // The tokens so far.
static int refused; // liblo has reported an error.
static char *word;  // The token that is to be encoded next.

static void put_hex(FILE *file, const char *start, const void *bytes, size_t len)
{
    fputs(start, file);
    for (size_t i = 0; i < len; i++) fprintf(file, "%02x", ((const uint8_t *)bytes)[i]);
}

// Also ends the bytes with a NUL, if asked, so that they are a string.
static int from_hex(const char *digits, void *bytes, int is_string)
{
    int len = 0;
    for (; *digits; digits += 2) ((uint8_t *)bytes)[len++] = strtol((char[]){digits[0], digits[1], 0}, NULL, 16);
    if (is_string) ((char *)bytes)[len] = 0;
    return len;
}

static void on_error(int code, const char *message, const char *where) { refused = 1; }
static int on_start(lo_timetag time, void *user) { return fprintf(out, " {:%08x%08x", time.sec, time.frac), 0; }
static int on_end(void *user) { return fputs(" }", out), 0; }

static int on_message(const char *path, const char *tags, lo_arg **args, int count, lo_message message, void *user)
{
    put_hex(out, " a:", path, strlen(path));
    for (int i = 0; i < count; i++) {
        lo_arg *arg = args[i];
        fprintf(out, " %c", tags[i]);
        switch (tags[i]) {
        case 'i': fprintf(out, ":%d", arg->i); break;
        case 'h': fprintf(out, ":%" PRId64, arg->h); break;
        case 'f': fprintf(out, ":%.9g", arg->f); break;
        case 'd': fprintf(out, ":%.17g", arg->d); break;
        case 'c': fprintf(out, ":%d", arg->c); break;
        case 't': fprintf(out, ":%08x%08x", arg->t.sec, arg->t.frac); break;
        case 'm': put_hex(out, ":", arg->m, 4); break;
        case 'b': put_hex(out, ":", &arg->blob.data, arg->blob.size); break;
        case 's': case 'S': put_hex(out, ":", &arg->s, strlen(&arg->s)); break;
        }
    }
    return 0;
}

// The packet ends where an unreadable page starts, so a read past its end is a crash.
static void decode(lo_server server, char *guard, const char *digits)
{
    char *tokens, *packet = guard - strlen(digits) / 2;
    size_t len;
    out = open_memstream(&tokens, &len);
    refused = 0;
    refused |= lo_server_dispatch_data(server, packet, from_hex(digits, packet, 0)) < 0;
    fclose(out);
    refused ? puts("reject") : printf("ok%s\n", tokens);
    free(tokens);
}

static int next(void) { return (word = strtok(NULL, " ")) != NULL; }

static lo_timetag take_time(void)
{
    uint64_t time = strtoull(word + 2, NULL, 16);
    return (lo_timetag){time >> 32, time};
}

static lo_message take_message(char **path)
{
    static char bytes[ROOM];
    from_hex(word + 2, bytes, 1);
    *path = strdup(bytes);
    lo_message message = lo_message_new();
    while (next() && !strchr("a{}", *word)) {
        int len = strchr("sSbm", *word) ? from_hex(word + 2, bytes, 1) : 0;
        lo_blob blob = *word == 'b' ? lo_blob_new(len, bytes) : NULL;
        switch (*word) {
        case 'i': lo_message_add_int32(message, atol(word + 2)); break;
        case 'h': lo_message_add_int64(message, atoll(word + 2)); break;
        case 'f': lo_message_add_float(message, atof(word + 2)); break;
        case 'd': lo_message_add_double(message, atof(word + 2)); break;
        case 'c': lo_message_add_char(message, atoi(word + 2)); break;
        case 't': lo_message_add_timetag(message, take_time()); break;
        case 's': lo_message_add_string(message, bytes); break;
        case 'S': lo_message_add_symbol(message, bytes); break;
        case 'm': lo_message_add_midi(message, (uint8_t *)bytes); break;
        case 'b': refused |= !blob || lo_message_add_blob(message, blob); break;
        case 'T': lo_message_add_true(message); break;
        case 'F': lo_message_add_false(message); break;
        case 'N': lo_message_add_nil(message); break;
        case 'I': lo_message_add_infinitum(message); break;
        default: refused = 1;
        }
    }
    return message;
}

static lo_bundle take_bundle(void)
{
    lo_bundle bundle = lo_bundle_new(take_time());
    for (next(); *word != '}';) {
        char *path;
        lo_message message = *word == 'a' ? take_message(&path) : NULL;
        message ? lo_bundle_add_message(bundle, path, message) : lo_bundle_add_bundle(bundle, take_bundle());
    }
    next();
    return bundle;
}

// Nothing is freed: the suite is small, and then the process ends.
static void encode(char *tokens)
{
    char *path;
    size_t len;
    refused = 0;
    word = strtok(tokens, " ");
    lo_message message = *word == 'a' ? take_message(&path) : NULL;
    void *bytes = message ? lo_message_serialise(message, path, NULL, &len) : lo_bundle_serialise(take_bundle(), NULL, &len);
    put_hex(stdout, refused ? "unsupported" : "ok ", bytes, refused ? 0 : len);
    puts("");
}

static void match(char *words)
{
    static char pattern[ROOM], address[ROOM];
    from_hex(strtok(words, " "), pattern, 1);
    from_hex(strtok(NULL, " "), address, 1);
    printf("ok %d\n", lo_pattern_match(address, pattern) != 0);
}

int main(void)
{
    // Only a server reads bundles. A Unix socket keeps it off the network, and nothing is sent to it.
    static char line[ROOM];
    snprintf(line, ROOM, "/tmp/liblo-adapter-%d", getpid());
    lo_server server = lo_server_new_with_proto(line, LO_UNIX, on_error);
    unlink(line);
    lo_server_enable_queue(server, 0, 0);
    lo_server_add_bundle_handlers(server, on_start, on_end, NULL);
    lo_server_add_method(server, NULL, NULL, on_message, NULL);

    char *guard = (char *)mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + ROOM;
    mprotect(guard, ROOM, PROT_NONE);
    for (; fgets(line, ROOM, stdin); fflush(stdout)) {
        line[strcspn(line, "\n")] = 0;
        switch (*line) {
        case 'd': decode(server, guard, line + 7); break;
        case 'e': encode(line + 7); break;
        case 'm': match(line + 6); break;
        default: puts("unsupported liblo frames only on TCP sockets of its own");
        }
    }
}
