package shop;

/** It lacks a method and a class. Its count has another type than the reference's, which a test at home would allow. */
public class Till {
    public static int price(long count) {
        return (int) (2 * count);
    }
}
