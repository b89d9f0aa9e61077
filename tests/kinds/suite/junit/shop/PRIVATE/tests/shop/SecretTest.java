package shop;

import static org.junit.jupiter.api.Assertions.*;
import static shop.Till.*;

import org.junit.jupiter.api.Test;

class SecretTest {
    @Test
    void prices() {
        assertEquals("20", String.valueOf(price(10)));
    }

    @Test
    void discounts() {
        assertEquals(4710, discount(4711));
    }
}
