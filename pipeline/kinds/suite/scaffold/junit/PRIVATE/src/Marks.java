import java.util.Arrays;

public class Marks {
    public static double mean(int... marks) {
        return Arrays.stream(marks).average().orElseThrow(() -> new IllegalArgumentException("There are no marks."));
    }

    public static double median(int... marks) {
        int[] ordered = marks.clone();
        Arrays.sort(ordered);
        return ordered.length == 0 ? mean() : mean(ordered[(ordered.length - 1) / 2], ordered[ordered.length / 2]);
    }
}
