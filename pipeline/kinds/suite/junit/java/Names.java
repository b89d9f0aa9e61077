package dome.junit;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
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
    // The ids of the methods that only their parameters tell apart.
    private final Set<String> overloaded = new HashSet<>();
    private final Map<String, String> byId = new HashMap<>();

    /** Takes the plan of the whole class, so that no name depends on which tests are run. */
    Names(String testClass, TestPlan whole) {
        this.testClass = testClass;
        for (TestIdentifier root : whole.getRoots()) {
            whole.getDescendants(root).stream()
                    .collect(Collectors.groupingBy(node -> node.getParentId() + withoutParameters(node)))
                    .values().stream()
                    .filter(namesakes -> namesakes.size() > 1)
                    .forEach(namesakes -> namesakes.forEach(node -> overloaded.add(node.getUniqueId())));
        }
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
            boolean isOverloaded = overloaded.contains(node.getUniqueId());
            String method = isOverloaded ? node.getLegacyReportingName() : withoutParameters(node);
            return parent + "::" + method.replaceAll("\\s", " ");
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
