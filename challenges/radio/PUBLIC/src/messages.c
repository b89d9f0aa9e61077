/* Checks each frame, and prints its message. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "radio.h"

enum { TEMPERATURE = 1, TEXT, RESTART };

static bool in_step;
static uint8_t previous;

static bool is_sound(const uint8_t *frame, size_t size)
{
    uint8_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += frame[i];
    return size >= 3 && sum == 0;
}

static void print_temperature(const int8_t *body)
{
    int tenths = body[0] * 256 + body[1];
    printf("temperature %s%d.%d\n", tenths < 0 ? "-" : "", abs(tenths) / 10, abs(tenths) % 10);
}

static void print_message(uint8_t type, const void *body, size_t size)
{
    switch (type) {
    case TEMPERATURE:
        print_temperature(body);
        break;
    case TEXT:
        printf("text \"%.*s\"\n", (int)size, (const char *)body);
        break;
    case RESTART:
        puts("restart");
        in_step = false;
        break;
    default:
        printf("unknown type %d\n", type);
    }
}

void deliver(const uint8_t *frame, size_t size)
{
    if (!is_sound(frame, size)) {
        puts("noise");
        return;
    }
    uint8_t number = frame[0];
    if (in_step && number == previous) {
        printf("#%d repeated\n", number);
        return;
    }
    if (in_step && number - previous > 1)
        printf("lost %d\n", (uint8_t)(number - previous - 1));
    printf("#%d ", number);
    print_message(frame[1], frame + 2, size - 3);
    previous = number;
    in_step = true;
}
