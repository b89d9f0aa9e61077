package shop;

import org.junit.Assert;
import org.junit.Test;

public class OldTest {
    @Test
    public void prices() {
        Assert.assertEquals(22, Till.price(11));
    }
}
