#ifndef RADIO_H
#define RADIO_H

#include <stddef.h>
#include <stdint.h>

#define MAX_BYTES 64

/* Takes one frame, unescaped, with its checksum. */
void deliver(const uint8_t *frame, size_t size);

#endif
