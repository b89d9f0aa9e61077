// Power on its way through the grid.
#pragma once

#include <algorithm>
#include <vector>

class Flow {
public:
    // Every generator is fed from this node.
    static constexpr int SOURCE = 0;

    explicit Flow(int nodes) : spare(nodes, std::vector<int>(nodes)) {}

    void allow(int from, int to, int kw) {
        spare[from][to] = kw;
    }

    // Brings that much more to a node, if all of it can be brought.
    bool feed(int node, int kw) {
        while (kw > 0) {
            std::vector<int> path = path_to(node);
            if (path.empty()) {
                return false;
            }
            kw -= send(path, kw);
        }
        return true;
    }

private:
    // How much more can go from one node to another.
    std::vector<std::vector<int>> spare;

    // A shortest path with room on it, from the node back to the source.
    std::vector<int> path_to(int node) const {
        std::vector<int> parent(spare.size(), -1), queue{SOURCE}, path;
        parent[SOURCE] = SOURCE;
        for (size_t next = 0; next < queue.size(); next++) {
            for (size_t to = 0; to < spare.size(); to++) {
                if (parent[to] < 0 && spare[queue[next]][to] > 0) {
                    parent[to] = queue[next];
                    queue.push_back(to);
                }
            }
        }
        if (parent[node] >= 0) {
            for (; node != SOURCE; node = parent[node])
                path.push_back(node);
            path.push_back(SOURCE);
        }
        return path;
    }

    int send(const std::vector<int>& path, int kw) {
        for (size_t i = 1; i < path.size(); i++)
            kw = std::min(kw, spare[path[i]][path[i - 1]]);
        for (size_t i = 1; i < path.size(); i++) {
            spare[path[i]][path[i - 1]] -= kw;
        }
        return kw;
    }
};
