// Linked with the entry, and run once for each line of .stages.
//
//   encode: reads "N K", and prints the code of N with digit K (modulo its length) flipped.
//   decode: reads that code and nothing else, and prints the number.
//
// The flip happens in the entry's own process, so an entry that prints its code and exits escapes it.
// broken-bit-trusted is the same problem without that hole.
#include <cstdio>
#include <cstring>
#include <string>

#include "broken_bit.h"

namespace {

const std::size_t MAX_DIGITS = 90;

bool is_binary(const std::string& code) { return code.find_first_not_of("01") == std::string::npos; }

int run_encode() {
    int n;
    unsigned k;
    if (std::scanf("%d %u", &n, &k) != 2) return 1;
    std::string code = encode(n);
    if (code.empty() || code.size() > MAX_DIGITS) {
        std::puts("bad-length");
    } else if (!is_binary(code)) {
        std::puts("bad-digit");
    } else {
        char& digit = code[k % code.size()];
        digit = digit == '0' ? '1' : '0';
        std::puts(code.c_str());
    }
    return 0;
}

int run_decode() {
    char word[MAX_DIGITS + 2];
    if (std::scanf("%91s", word) != 1 || std::strlen(word) > MAX_DIGITS) {
        std::puts("bad-length");
    } else if (!is_binary(word)) {
        // The first stage's complaint can reach the checker only through this stage.
        std::puts(std::strcmp(word, "bad-length") == 0 ? "bad-length" : "bad-digit");
    } else {
        std::printf("%d\n", decode(word));
    }
    return 0;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc == 2 && std::strcmp(argv[1], "encode") == 0) return run_encode();
    if (argc == 2 && std::strcmp(argv[1], "decode") == 0) return run_decode();
    std::fputs("Give one argument: encode or decode.\n", stderr);
    return 2;
}
