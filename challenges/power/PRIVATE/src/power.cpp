// The dispatcher of the dome's grid.
#include <iostream>
#include <set>
#include <string>

#include "flow.h"

struct Plant {
    int bus, kw;
};

struct Cable {
    int one, other, kw;

    bool joins(int a, int b) const { return (one == a && other == b) || (one == b && other == a); }
};

struct Load {
    std::string name;
    int bus, kw, rank;

    bool operator<(const Load& that) const { return rank != that.rank ? rank < that.rank : name < that.name; }
};

class Grid {
public:
    void obey(const std::string& command) {
        if (command == "plant") {
            plants.push_back({read_bus(), read<int>()});
        } else if (command == "cable") {
            cables.push_back({read_bus(), read_bus(), read<int>()});
        } else if (command == "load") {
            loads.insert(Load{read<std::string>(), read_bus(), read<int>(), read<int>()});
        } else if (command == "cut") {
            int a = read_bus(), b = read_bus();
            cut(a, b);
        } else {
            dispatch();
        }
    }

private:
    std::vector<std::string> buses{"(source)"};
    std::vector<Plant> plants;
    std::vector<Cable> cables;
    std::set<Load> loads;

    template <typename T>
    static T read() {
        T value{};
        std::cin >> value;
        return value;
    }

    int read_bus() {
        auto name = read<std::string>();
        size_t index = std::find(buses.begin(), buses.end(), name) - buses.begin();
        if (index == buses.size())
            buses.push_back(name);
        return index;
    }

    void cut(int a, int b) {
        for (auto& cable : cables) {
            if (cable.joins(a, b))
                cable.kw = 0;
        }
    }

    void dispatch() const {
        Flow flow(buses.size());
        for (auto plant : plants)
            flow.allow(Flow::SOURCE, plant.bus, plant.kw);
        for (auto cable : cables) {
            flow.allow(cable.one, cable.other, cable.kw);
            flow.allow(cable.other, cable.one, cable.kw);
        }
        int supplied = 0;
        for (auto load : loads) {
            bool is_on = flow.feed(load.bus, load.kw);
            supplied += is_on ? load.kw : 0;
            std::cout << load.name << (is_on ? " on\n" : " off\n");
        }
        std::cout << "supplied " << supplied << " kW\n";
    }
};

int main() {
    Grid grid;
    for (std::string command; std::cin >> command;)
        grid.obey(command);
}
