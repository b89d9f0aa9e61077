package shop;

import org.junit.jupiter.api.Test;

class TillTest {
    @Test
    void wasDisabled() {}
}
