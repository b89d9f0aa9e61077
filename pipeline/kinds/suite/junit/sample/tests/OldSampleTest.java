import org.junit.Assert;
import org.junit.Test;

public class OldSampleTest {
    @Test
    public void counts() {
        Assert.assertEquals(1, new Sample<Integer>().add(1).counts().size());
    }
}
