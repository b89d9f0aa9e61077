// A Hamming code of 36 digits. The places of its ones XOR to 0, so after a flip they XOR to the flipped place.
#include <cstdio>
#include <cstring>

const int LENGTH = 36;
char code[100];  // Places count from 1. Those that are powers of two hold the check digits.

bool holds_data(int place) { return (place & (place - 1)) != 0; }

int syndrome() {
    int sum = 0;
    for (int place = 1; place <= LENGTH; place++)
        if (code[place] == '1') sum ^= place;
    return sum;
}

int main(int, char** argv) {
    int count;
    if (std::scanf("%d", &count) != 1) return 1;
    while (count--) {
        int n = 0;
        if (std::strcmp(argv[1], "encode") == 0) {
            if (std::scanf("%d", &n) != 1) return 1;
            for (int place = 1, bit = 0; place <= LENGTH; place++)
                code[place] = holds_data(place) && (n >> bit++ & 1) ? '1' : '0';
            for (int place = 1, sum = syndrome(); place <= LENGTH; place *= 2)
                if (sum & place) code[place] = '1';
            std::puts(code + 1);
        } else {
            if (std::scanf("%90s", code + 1) != 1) return 1;
            code[syndrome()] ^= 1;
            for (int place = 1, bit = 0; place <= LENGTH; place++)
                if (holds_data(place)) n |= (code[place] - '0') << bit++;
            std::printf("%d\n", n);
        }
    }
}
