import java.util.ArrayList;
import java.util.List;

final class Room {
    final int number;
    final int volume;
    private final List<Integer> fans = new ArrayList<>();

    Room(int number, int volume) {
        this.number = number;
        this.volume = volume;
    }

    void start(int flow) {
        fans.add(flow);
    }

    /** Returns whether such a fan was running. */
    boolean stop(int flow) {
        if (!fans.contains(flow)) {
            return false;
        }
        fans.remove(flow);
        return true;
    }

    long flow() {
        long sum = 0;
        for (int fan : fans) {
            sum += fan;
        }
        return sum;
    }
}
