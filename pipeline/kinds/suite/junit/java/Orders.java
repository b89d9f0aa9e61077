package dome.junit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Which tests to run, as the file .orders says. */
final class Orders {
    private static final int MOST_INVOCATIONS = 10_000;

    // The tests to run, and every group that has one. With none, every test is wanted.
    private final Set<String> wanted = new HashSet<>();
    private final Set<String> skipped = new HashSet<>();
    // What is skipped, and every group that has any of it.
    private final Set<String> partlySkipped = new HashSet<>();

    Orders() throws IOException {
        for (String line : Files.readAllLines(Path.of(".orders"))) {
            String name = line.substring(line.indexOf(' ') + 1);
            if (line.startsWith("run ")) {
                wanted.addAll(withGroups(name));
            } else {
                skipped.add(name);
                partlySkipped.addAll(withGroups(name));
            }
        }
    }

    /** Tells whether a test is to run, or any test of a group. */
    boolean includes(String name) {
        return (wanted.isEmpty() || wanted.contains(name)) && withGroups(name).stream().noneMatch(skipped::contains);
    }

    /** Returns the ids of the tests to run, or null if that is the whole plan. */
    List<UniqueId> choose(TestPlan plan, Names names) {
        List<UniqueId> chosen = new ArrayList<>();
        boolean isWhole = true;
        for (TestIdentifier root : plan.getRoots()) {
            names.of(root);
            for (TestIdentifier child : plan.getChildren(root)) {
                isWhole &= choose(child, plan, names, chosen);
            }
        }
        return isWhole ? null : chosen;
    }

    /** Adds what is to run of this node to `chosen`, and tells whether that is all of it. */
    private boolean choose(TestIdentifier node, TestPlan plan, Names names, List<UniqueId> chosen) {
        String name = names.of(node);
        UniqueId id = UniqueId.parse(node.getUniqueId());
        if (!plan.getChildren(node).isEmpty()) {
            boolean isWhole = true;
            for (TestIdentifier child : plan.getChildren(node)) {
                isWhole &= choose(child, plan, names, chosen);
            }
            return isWhole;
        }
        if (!includes(name)) {
            return false;
        }
        if (partlySkipped.contains(name)) {
            chooseInvocations(id, name, chosen);
            return false;
        }
        chosen.add(id);
        return true;
    }

    /** Invocations are in no plan until they run, so those that are left are asked for by their numbers. */
    private void chooseInvocations(UniqueId parent, String parentName, List<UniqueId> chosen) {
        String type = parent.getLastSegment().getType();
        for (int count = 1; count <= MOST_INVOCATIONS; count++) {
            String name = parentName + "[" + count + "]";
            String number = "#" + count;
            if (!includes(name)) {
                continue;
            }
            if (type.equals("test-template")) {
                chosen.add(parent.append("test-template-invocation", number));
            } else if (type.endsWith("class-template")) {
                // No plan has the methods of a @ParameterizedClass, so half of an invocation cannot be asked for.
                if (!partlySkipped.contains(name)) {
                    chosen.add(parent.append("class-template-invocation", number));
                }
            } else if (partlySkipped.contains(name)) {
                chooseInvocations(parent.append("dynamic-container", number), name, chosen);
            } else {
                chosen.add(parent.append("dynamic-container", number));
                chosen.add(parent.append("dynamic-test", number));
            }
        }
    }

    private static List<String> withGroups(String name) {
        List<String> names = new ArrayList<>(List.of(name));
        for (int end = 0; end < name.length(); end++) {
            if (name.startsWith("::", end) || name.charAt(end) == '[') {
                names.add(name.substring(0, end));
            }
        }
        return names;
    }
}
