package shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.*;
import java.util.stream.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TillTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void each(int count) {
        Assertions.assertEquals(2 * count, Till.price(count));
    }

    @TestFactory
    DynamicNode made() {
        return DynamicContainer.dynamicContainer("some", Stream.of(5, 6).map(
                count -> DynamicTest.dynamicTest("one", () -> assertThat(Till.price(count)).isEqualTo(2 * count))));
    }

    @Disabled
    @Test
    void wasDisabled() {
        assertThat(Till.price(7)).isEqualTo(Math.abs(14));
    }

    @Nested
    class Stacks {
        @Test
        void push() {
            assertThat(new Stack<String>().push("a")).isEqualTo("a");
        }
    }
}
