package dome.junit;

import java.util.HashMap;
import java.util.Map;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/**
 * Names the tests of one class, as in shop.CartTest::WhenEmpty::adds[2].
 *
 * <p>Display names play no part, since they may hold values of the entry's.
 */
final class Names {
    private final String testClass;
    // All that the class has, so that a name does not depend on which tests are run.
    private final TestPlan whole;
    private final Map<String, String> byId = new HashMap<>();

    Names(String testClass, TestPlan whole) {
        this.testClass = testClass;
        this.whole = whole;
    }

    /** Returns the name of a test or a group. Ask for its parent's first. */
    String of(TestIdentifier node) {
        return byId.computeIfAbsent(node.getUniqueId(), id -> make(node));
    }

    String ofParent(TestIdentifier node) {
        return node.getParentId().map(byId::get).orElse(testClass);
    }

    private String make(TestIdentifier node) {
        String parent = ofParent(node);
        String last = UniqueId.parse(node.getUniqueId()).getLastSegment().getValue();
        Object source = node.getSource().orElse(null);
        if (last.matches("#\\d+")) {
            return parent + "[" + last.substring(1) + "]";
        }
        if (node.isTest() || source instanceof MethodSource) {
            String method = withoutParameters(node);
            long namesakes = whole.getChildren(whole.getParent(node).orElseThrow()).stream()
                    .filter(sibling -> withoutParameters(sibling).equals(method))
                    .count();
            return parent + "::" + (namesakes > 1 ? node.getLegacyReportingName() : method).replaceAll("\\s", " ");
        }
        if (source instanceof ClassSource && !((ClassSource) source).getClassName().equals(testClass)) {
            return parent + "::" + ((ClassSource) source).getClassName().replaceFirst(".*[.$]", "");
        }
        return parent;
    }

    private static String withoutParameters(TestIdentifier node) {
        return node.getLegacyReportingName().replaceFirst("^([^(\\[]*)\\(.*\\)$", "$1");
    }
}
