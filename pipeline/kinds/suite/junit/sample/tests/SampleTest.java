import static org.assertj.core.api.Assertions.*;
import static org.junit.jupiter.api.Assertions.*;

import java.util.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** A test that needs a library which the challenge lacks is cut out, as any that does not compile. */
class SampleTest {
    private Sample<String> sample;

    @BeforeEach
    void fill() {
        sample = new Sample<String>().add("b").add("a");
    }

    @Test
    @DisplayName("JUnit's assertions")
    void plain() {
        assertThrows(IllegalArgumentException.class, () -> sample.add(null));
        assertEquals(List.of("a", "b"), sample.sorted(Sample.Order.UP));
        assertTrue(sample.counts().isEmpty());
    }

    @Test
    void fluent() {
        assertThat(sample.sorted(Sample.Order.DOWN)).containsExactly("b", "a");
        assertThat(sample.counts()).containsEntry("a", 1).hasSize(2);
        assertThat(sample.counts().size()).isEqualTo(2);
        assertThat(sample.counts().isEmpty()).isFalse();
        assertThatExceptionOfType(IllegalArgumentException.class).isThrownBy(() -> sample.add(null)).withMessage("");
    }

    @Test
    void fluentText() {
        assertThat(sample.toString()).isEqualTo("");
    }

    @Nested
    class Inner {
        @ParameterizedTest
        @CsvSource("c, 3")
        void each(String item, int size) {
            assertEquals(size, sample.add(item).counts().size());
        }
    }
}
