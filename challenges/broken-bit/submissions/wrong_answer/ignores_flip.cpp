// Sends plain binary, and believes what arrives.
#include "broken_bit.h"

std::string encode(int n) {
    std::string code;
    for (int bit = 29; bit >= 0; bit--) code += n >> bit & 1 ? '1' : '0';
    return code;
}

int decode(std::string code) { return std::stoi(code, nullptr, 2); }
