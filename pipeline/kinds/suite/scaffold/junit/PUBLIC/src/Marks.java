public class Marks {
    public static double mean(int... marks) {
        throw new UnsupportedOperationException("Write mean.");
    }

    public static double median(int... marks) {
        throw new UnsupportedOperationException("Write median.");
    }
}
