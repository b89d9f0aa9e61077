// Flying to the drone's mirror image in a cut tells which side of the cut leaks.
#include <cstdio>

int main() {
    long long n;
    if (std::scanf("%lld", &n) != 1) return 1;
    // The first cut halves the whole ring, so its far end lies between n - 1 and 0.
    long long low = 0, high = n - 1, drone = 0;
    while (low < high) {
        const long long middle = (low + high) / 2, image = (2 * middle + 1 - drone + n) % n;
        std::printf("fly %lld\n", image);
        std::fflush(stdout);
        char reply[16];
        if (std::scanf("%15s", reply) != 1) return 1;
        const bool lands_low = (middle - image + n) % n < n / 2;
        if ((reply[0] == 'l') == lands_low) {
            high = middle;
        } else {
            low = middle + 1;
        }
        drone = image;
    }
    std::printf("patch %lld\n", low);
}
