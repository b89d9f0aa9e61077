package dome.junit;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;

/** Compiles the tests against the entry, so that a test that does not compile costs only itself. */
final class TestCompiler {
    private final Shadows files;
    private final Map<URI, TestSource> sources = new LinkedHashMap<>();

    TestCompiler(Shadows files, Set<String> paths) throws IOException {
        this.files = files;
        for (String path : paths) {
            TestSource source = new TestSource(path);
            sources.put(source.toUri(), source);
        }
    }

    /**
     * Compiles the tests, and cuts out what is in error until the rest compiles. Returns false, with the errors
     * printed, if there is one that lies in no test, or any at all when it is strict.
     */
    boolean compile(boolean isStrict) throws IOException {
        while (true) {
            List<TestSource> left = new ArrayList<>(sources.values());
            left.removeIf(source -> source.failure != null);
            DiagnosticCollector<JavaFileObject> said = new DiagnosticCollector<>();
            if (left.isEmpty() || tryToCompile(left, said)) {
                return true;
            }
            for (Diagnostic<? extends JavaFileObject> error : errors(said)) {
                TestSource source = error.getSource() == null ? null : sources.get(error.getSource().toUri());
                if (isStrict || source == null) {
                    errors(said).forEach(System.err::println);
                    return false;
                }
                // The message alone, since the whole diagnostic would quote the test's source.
                source.blame(error.getPosition(), error.getMessage(Locale.ROOT).replaceAll("\\s*\n\\s*", "; "));
            }
            left.forEach(TestSource::cut);
        }
    }

    private boolean tryToCompile(List<TestSource> left, DiagnosticCollector<JavaFileObject> said) throws IOException {
        JavacTask task = (JavacTask) Builder.JAVAC.getTask(null, files, said, Builder.OPTIONS, null, left);
        Trees trees = Trees.instance(task);
        Iterable<? extends CompilationUnitTree> units = task.parse();
        units.forEach(unit -> sourceOf(unit).outline(unit, trees.getSourcePositions()));
        files.notice(units);
        task.analyze();
        if (!errors(said).isEmpty()) {
            return false;
        }
        files.errors(trees).forEach((use, error) ->
                trees.printMessage(Diagnostic.Kind.ERROR, error, use.getLeaf(), use.getCompilationUnit()));
        if (errors(said).isEmpty()) {
            task.generate();
        }
        return errors(said).isEmpty();
    }

    private TestSource sourceOf(CompilationUnitTree unit) {
        return sources.get(unit.getSourceFile().toUri());
    }

    private static List<Diagnostic<? extends JavaFileObject>> errors(DiagnosticCollector<JavaFileObject> said) {
        return said.getDiagnostics().stream()
                .filter(each -> each.getKind() == Diagnostic.Kind.ERROR)
                .collect(Collectors.toList());
    }

    /** Returns the lines of Folders.TEST_CLASSES for these files. */
    List<String> classesOf(Set<String> paths) {
        List<String> lines = new ArrayList<>();
        for (TestSource source : sources.values()) {
            if (paths.contains(source.path)) {
                source.classes.forEach(name -> lines.add(source.failure == null ? name : name + " " + source.failure));
            }
        }
        return lines;
    }
}
