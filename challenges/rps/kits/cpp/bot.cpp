#include <iostream>

int main() {
    int myId, bestOf, winner;
    char move = 'S', rivalsMove;
    std::cin >> myId >> bestOf;
    while (true) {
        std::cout << move << "\nD_FINISH" << std::endl;
        if (!(std::cin >> winner >> rivalsMove)) break;
        // Choose your next move here.
    }
}
