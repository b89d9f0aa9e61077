/* Cuts the stream of bytes into frames. */
#include <stdbool.h>
#include <stdio.h>

#include "radio.h"

enum { END = 0x7E, ESCAPE = 0x7D, FLIP = 0x20 };

static void receive(const uint8_t *burst, size_t count)
{
    static uint8_t frame[MAX_BYTES];
    static size_t size;
    static bool escaped = false;

    for (size_t i = 0; i < count; i++) {
        if (burst[i] == END) {
            if (size > 0)
                deliver(frame, size);
            size = 0;
        } else if (burst[i] == ESCAPE) {
            escaped = true;
        } else if (size < MAX_BYTES) {
            frame[size++] = escaped ? burst[i] ^ FLIP : burst[i];
            escaped = false;
        }
    }
}

int main(void)
{
    char line[1024];
    while (fgets(line, sizeof line, stdin)) {
        uint8_t burst[MAX_BYTES];
        size_t count = 0;
        unsigned byte;
        int used;
        for (char *at = line; count < MAX_BYTES && sscanf(at, "%x%n", &byte, &used) == 1; at += used)
            burst[count++] = byte;
        receive(burst, count);
    }
    return 0;
}
