import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class MarksTest {
    @Test
    void mean() {
        assertEquals(30, Marks.mean(10, 20, 60));
    }

    @Test
    void median() {
        assertEquals(20, Marks.median(60, 10, 20));
    }
}
