// compare INPUT EXPECTED OUTPUT: prints a score from 0 to 1, with the reason on stderr.
#include <cstdio>
#include <fstream>
#include <string>

int conclude(int score, const char* reason) {
    std::printf("%d\n", score);
    std::fprintf(stderr, "%s\n", reason);
    return 0;
}

int main(int argc, char** argv) {
    std::string expected, got, extra;
    if (argc != 4 || !(std::ifstream(argv[2]) >> expected)) {
        std::fputs("The expected answer cannot be read.\n", stderr);
        return 1;
    }
    std::ifstream output(argv[3]);
    if (!(output >> got)) return conclude(0, "decode did not return.");
    if (output >> extra) return conclude(0, "There is stray output. Print nothing to stdout.");
    if (got == "bad-length") return conclude(0, "The code should have 1 to 90 digits.");
    if (got == "bad-digit") return conclude(0, "The code should hold only 0 and 1, and encode should print nothing.");
    if (got != expected) return conclude(0, "decode returned another number than encode was given.");
    return conclude(1, "translate:success");
}
