// Sends each of the 30 bits three times, and takes the majority.
#include "broken_bit.h"

std::string encode(int n) {
    std::string code;
    for (int bit = 0; bit < 30; bit++) code.append(3, n >> bit & 1 ? '1' : '0');
    return code;
}

int decode(std::string code) {
    int n = 0;
    for (int bit = 0; bit < 30; bit++) {
        int ones = 0;
        for (int copy = 0; copy < 3; copy++) ones += code[3 * bit + copy] == '1';
        if (ones >= 2) n |= 1 << bit;
    }
    return n;
}
