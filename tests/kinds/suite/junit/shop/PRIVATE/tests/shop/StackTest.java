package shop;

import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class StackTest {
    private final Stack<Integer> stack = new Stack<>(); // 4711

    @Test
    void isEmpty() {
        Assertions.assertTrue(stack.isEmpty());
    }
}
