// Wanders, and heads for its own ground once its trail is four panels long. It ignores its rivals.
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

struct Dock { int x, y; };
struct Robot { int x, y, wait, score; };

const int DX[] = {0, 1, 0, -1}, DY[] = {-1, 0, 1, 0};
int me, players, size, turns, pauseTurns, turn;
std::vector<Dock> docks;
std::vector<Robot> robots;
std::vector<std::string> ground, trails;

// The distance along one axis, which wraps.
int gap(int a, int b) { return std::min(std::abs(a - b), size - std::abs(a - b)); }

bool blocked(int x, int y) {
    for (int id = 0; id < players; id++)
        if (id != me && gap(x, docks[id].x) <= 1 && gap(y, docks[id].y) <= 1) return true;
    return ground[y][x] == '#';
}

int distanceHome(int x, int y) {
    int nearest = size;
    for (int b = 0; b < size; b++)
        for (int a = 0; a < size; a++)
            if (ground[b][a] == '0' + me) nearest = std::min(nearest, gap(x, a) + gap(y, b));
    return nearest;
}

char choose() {
    const Robot& robot = robots[me];
    if (robot.wait) return 'X';
    int length = 0, lowest = size + 1;
    for (const auto& row : trails) length += std::count(row.begin(), row.end(), '0' + me);
    char best = 'X';
    for (int i = 0; i < 4; i++) {
        int heading = (turn / 3 + turn / 20 + i) % 4;
        int x = (robot.x + DX[heading] + size) % size, y = (robot.y + DY[heading] + size) % size;
        int cost = length >= 4 ? distanceHome(x, y) : 0;
        if (!blocked(x, y) && cost < lowest) {
            best = "NESW"[heading];
            lowest = cost;
        }
    }
    return best;
}

int main() {
    std::cin >> me >> players >> size >> turns >> pauseTurns;
    docks.resize(players);
    robots.resize(players);
    ground.resize(size);
    trails.resize(size);
    for (auto& dock : docks) std::cin >> dock.x >> dock.y;
    while (std::cin >> turn) {
        for (auto& robot : robots) std::cin >> robot.x >> robot.y >> robot.wait >> robot.score;
        for (auto& row : ground) std::cin >> row;
        for (auto& row : trails) std::cin >> row;
        std::cout << choose() << "\nD_FINISH" << std::endl;
    }
}
