package dome.junit;

import java.util.Set;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Reports what JUnit does with one class. */
final class Listener implements TestExecutionListener {
    private static final int MOST_CAUSES = 3;
    private static final int MOST_PLACES = 3;

    private final Report report;
    private final Names names;
    // The classes of the entry and the tests. Only their lines are worth showing.
    private final Set<String> ownClasses;

    Listener(Report report, Names names, Set<String> ownClasses) {
        this.report = report;
        this.names = names;
        this.ownClasses = ownClasses;
    }

    @Override
    public void executionStarted(TestIdentifier node) {
        report.send("begin", names.of(node), "");
    }

    @Override
    public void executionSkipped(TestIdentifier node, String reason) {
        report.send("skip", names.of(node), String.valueOf(reason));
    }

    @Override
    public void executionFinished(TestIdentifier node, TestExecutionResult result) {
        if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
            String word = result.getStatus() == TestExecutionResult.Status.ABORTED ? "skip" : "fail";
            report.send(word, names.of(node), result.getThrowable().map(this::describe).orElse(""));
        } else if (node.isTest()) {
            report.send("pass", names.of(node), "");
        }
        // JUnit makes the next test's instance, or its arguments, before it says that the test has started.
        report.send("begin", names.ofParent(node), "");
    }

    private String describe(Throwable thrown) {
        try {
            StringBuilder text = new StringBuilder(headline(thrown));
            Throwable last = thrown;
            for (int causes = 0; causes < MOST_CAUSES && last.getCause() != null; causes++) {
                last = last.getCause();
                text.append("\nCaused by ").append(headline(last));
            }
            int places = 0;
            for (StackTraceElement frame : last.getStackTrace()) {
                if (ownClasses.contains(frame.getClassName()) && places++ < MOST_PLACES) {
                    text.append("\nat ").append(frame.getFileName()).append(':').append(frame.getLineNumber());
                }
            }
            return text.toString();
        } catch (RuntimeException | Error error) {
            // These methods may be the entry's own.
            return thrown.getClass().getName();
        }
    }

    private static String headline(Throwable thrown) {
        // A plain LinkageError stands for a test that did not compile.
        boolean isClear = thrown instanceof AssertionError || thrown.getClass() == LinkageError.class;
        return isClear && thrown.getMessage() != null ? thrown.getMessage().strip() : thrown.toString();
    }
}
