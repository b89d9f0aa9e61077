import java.util.*;
import java.util.stream.*;

/** With its tests, this is a typical assignment. prepare.sh sees which classes it makes Java load. */
class Sample<T extends Comparable<T>> {
    enum Order { UP, DOWN }

    private final List<T> items = new ArrayList<>();

    Sample<T> add(T item) {
        if (item == null) {
            throw new IllegalArgumentException(String.format("Item %d is null.", items.size()));
        }
        items.add(item);
        return this;
    }

    List<T> sorted(Order order) {
        switch (order) {
            case UP: return items.stream().sorted().collect(Collectors.toList());
            default: return items.stream().sorted((a, b) -> b.compareTo(a)).collect(Collectors.toList());
        }
    }

    Map<T, Integer> counts() {
        Map<T, Integer> counts = new HashMap<>();
        for (T item : items) {
            counts.merge(item, 1, Integer::sum);
        }
        return counts;
    }

    @Override
    public String toString() {
        return items.size() + " items: " + items;
    }
}
