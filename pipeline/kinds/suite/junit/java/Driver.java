package dome.junit;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the tests that the builder has compiled, a class at a time, and reports them as steps.py describes. */
public final class Driver {
    private static final Path CONFIGURATION = Path.of("tests/junit-platform.properties");

    // All of these are made before any code of the entry runs.
    private final Orders orders = new Orders();
    private final Map<String, String> configuration = configuration();
    private final Launcher launcher = LauncherFactory.create();
    private final Set<String> ownClasses = new HashSet<>(Folders.classesIn(Folders.ENTRY));

    private Driver() throws IOException {
        ownClasses.addAll(Folders.classesIn(Folders.TESTS));
    }

    public static void main(String[] arguments) {
        new TestThread().start();
    }

    /** JUnit finds classes by name through its thread's class loader, so the entry must not be able to replace that. */
    private static final class TestThread extends Thread {
        TestThread() {
            super("main");
        }

        @Override
        public ClassLoader getContextClassLoader() {
            return Driver.class.getClassLoader();
        }

        @Override
        public void run() {
            try {
                new Driver().runAll();
                Runtime.getRuntime().halt(0);
            } catch (OutOfMemoryError error) {
                System.err.println(error);
            } catch (Throwable error) {
                error.printStackTrace();
            } finally {
                // Neither a thread nor a shutdown hook of the entry's may keep us waiting.
                Runtime.getRuntime().halt(1);
            }
        }
    }

    private void runAll() throws IOException, ClassNotFoundException, GeneralSecurityException {
        // The entry can write to the work folder, so none of our classes or the tests' is left to be loaded later.
        for (String name : Folders.classesIn(Folders.TESTS)) {
            Class.forName(name, false, Driver.class.getClassLoader());
        }
        for (String name : Folders.classesOfTools()) {
            Class.forName(name, false, Driver.class.getClassLoader());
        }
        // JUnit's own start is not to count toward the time of the first class.
        launcher.execute(discover(List.of(DiscoverySelectors.selectClass(Driver.class))));
        // This waits for the key, which comes only when it is this side's turn to run the entry.
        Report report = new Report();
        for (String line : Files.readAllLines(Folders.TEST_CLASSES)) {
            String[] words = line.split(" ", 2);
            if (!orders.includes(words[0])) {
                continue;
            }
            report.send("begin", words[0], "");
            if (words.length == 2) {
                report.send("fail", words[0], words[1]);
            } else {
                run(words[0], report);
            }
        }
        report.send("done", "", "");
    }

    private void run(String testClass, Report report) {
        TestPlan plan = discover(List.of(DiscoverySelectors.selectClass(testClass)));
        Names names = new Names(testClass, plan);
        List<UniqueId> chosen = orders.choose(plan, names);
        if (chosen != null) {
            plan = discover(chosen.stream().map(DiscoverySelectors::selectUniqueId).collect(Collectors.toList()));
        }
        launcher.execute(plan, new Listener(report, names, ownClasses));
    }

    private TestPlan discover(List<? extends DiscoverySelector> selectors) {
        // Implicit parameters include system properties, which the entry can set.
        return launcher.discover(LauncherDiscoveryRequestBuilder.request()
                .selectors(selectors)
                .enableImplicitConfigurationParameters(false)
                .configurationParameters(configuration)
                .build());
    }

    /** Returns the teacher's settings for JUnit. Tests run one at a time, so that a hang can be laid to one of them. */
    private static Map<String, String> configuration() throws IOException {
        Properties given = new Properties();
        if (Files.exists(CONFIGURATION)) {
            try (InputStream file = Files.newInputStream(CONFIGURATION)) {
                given.load(file);
            }
        }
        Map<String, String> settings = new HashMap<>();
        given.stringPropertyNames().forEach(name -> settings.put(name, given.getProperty(name)));
        settings.put("junit.jupiter.execution.parallel.enabled", "false");
        settings.put("junit.vintage.execution.parallel.enabled", "false");
        return settings;
    }
}
