import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

class EdgesTest {
    @Test
    void medianOfAnEvenNumber() {
        assertEquals(30, Marks.median(40, 10, 20, 90));
    }

    @Test
    void noMarks() {
        assertThrows(IllegalArgumentException.class, () -> Marks.mean());
        assertThrows(IllegalArgumentException.class, () -> Marks.median());
    }
}
