package shop;

public class Till {
    public static int price(int count) {
        return 2 * count;
    }

    public static int discount(int price) {
        return price - 1;
    }
}
