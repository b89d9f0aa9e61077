// In d days a kind gives at most d packs. The stores last d days if that makes d * k packs or more.
#include <algorithm>
#include <cstdio>
#include <vector>

int main() {
    int n, k;
    if (std::scanf("%d %d", &n, &k) != 2) return 1;
    std::vector<long long> packs(n);
    long long total = 0;
    for (long long& each : packs) {
        if (std::scanf("%lld", &each) != 1) return 1;
        total += each;
    }
    long long low = 0, high = total / k;
    while (low < high) {
        const long long days = (low + high + 1) / 2;
        long long usable = 0;
        for (long long each : packs) usable += std::min(each, days);
        if (usable >= days * k) {
            low = days;
        } else {
            high = days - 1;
        }
    }
    std::printf("%lld\n", low);
}
