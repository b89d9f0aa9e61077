import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The rooms, and the ducts that are open. */
final class Network {
    private final Map<Integer, Room> rooms = new TreeMap<>();
    private final Set<Duct> ducts = new LinkedHashSet<>();

    void add(Room room) {
        rooms.put(room.number, room);
    }

    Room room(int number) {
        return rooms.get(number);
    }

    void open(Duct duct) {
        ducts.add(duct);
    }

    void shut(Duct duct) {
        ducts.remove(duct);
    }

    void survey() {
        Set<Integer> visited = new HashSet<>();
        int sections = 0;
        for (Integer number : rooms.keySet()) {
            if (!visited.contains(number)) {
                share(explore(number, visited));
                sections++;
            }
        }
        System.out.println("sections: " + sections);
    }

    /** The section that holds a room, lowest number first. */
    private List<Room> explore(Integer first, Set<Integer> visited) {
        List<Room> section = new ArrayList<>();
        Deque<Integer> queue = new ArrayDeque<>();
        queue.add(first);
        while (!queue.isEmpty()) {
            Integer number = queue.remove();
            if (!visited.add(number)) {
                continue;
            }
            section.add(rooms.get(number));
            for (Duct duct : ducts) {
                if (duct.touches(number) && !visited.contains(duct.farEnd(number))) {
                    queue.add(duct.farEnd(number));
                }
            }
        }
        section.sort((a, b) -> a.number - b.number);
        return section;
    }

    private void share(List<Room> section) {
        long flow = 0;
        long volume = 0;
        for (Room room : section) {
            flow += room.flow();
            volume += room.volume;
        }
        long[] shares = new long[section.size()];
        shares[0] = flow;
        for (int i = 1; i < shares.length; i++) {
            shares[i] = flow * section.get(i).volume / volume;
            shares[0] -= shares[i];
        }
        StringBuilder line = new StringBuilder("flow " + flow + ":");
        for (int i = 0; i < shares.length; i++) {
            line.append(" ").append(section.get(i).number).append("=").append(shares[i]);
        }
        System.out.println(line);
    }
}
