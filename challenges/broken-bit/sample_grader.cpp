// For trying your functions on your own machine. It reads N, and flips each digit of its code in turn.
// The real grader calls encode and decode in separate processes, so they cannot share variables there.
#include <cstdio>
#include <string>

#include "broken_bit.h"

int main() {
    int n;
    if (std::scanf("%d", &n) != 1) {
        std::puts("Give a number on standard input.");
        return 2;
    }
    const std::string code = encode(n);
    if (code.empty() || code.size() > 90 || code.find_first_not_of("01") != std::string::npos) {
        std::printf("The code should be 1 to 90 binary digits, and is \"%s\".\n", code.c_str());
        return 1;
    }
    for (std::size_t i = 0; i < code.size(); i++) {
        std::string broken = code;
        broken[i] = code[i] == '0' ? '1' : '0';
        const int got = decode(broken);
        if (got != n) {
            std::printf("With digit %zu of %s flipped, decode returns %d.\n", i, code.c_str(), got);
            return 1;
        }
    }
    std::printf("%d\n", n);
}
