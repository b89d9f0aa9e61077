package dome.junit;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles the entry, and then the tests against it. No code of either runs here.
 *
 * <p>Its arguments are two class paths: the entry's, and what the tests have besides. Its orders are the lists in
 * .lists/, which building.py describes. It ends with status 1 if the entry does not compile.
 */
public final class Builder {
    static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    // With -proc:none, no annotation processor is looked for.
    static final List<String> OPTIONS = List.of("-proc:none", "-g", "-Xlint:none", "-nowarn", "-Xmaxerrs", "10000");

    public static void main(String[] arguments) throws IOException {
        StandardJavaFileManager files = JAVAC.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of());
        List<Path> libraries = paths(arguments[0]);
        List<Path> everything = paths(arguments[1] + ":" + arguments[0]);
        Set<String> expectedClasses = list("expected-classes");

        files.setLocationFromPaths(StandardLocation.CLASS_PATH, everything);
        List<JavaFileObject> sources = ownSources(files, expectedClasses);
        prepare(files, libraries, Folders.ENTRY);
        if (!sources.isEmpty() && !JAVAC.getTask(null, files, null, OPTIONS, null, sources).call()) {
            System.exit(1);
        }

        everything.add(Folders.ENTRY);
        prepare(files, everything, Folders.TESTS);
        Shadows shadows = new Shadows(files, expectedClasses, list("expected-words"));
        TestCompiler tests = new TestCompiler(shadows, list("test-sources"));
        if (!tests.compile(Boolean.getBoolean("strict"))) {
            System.exit(1);
        }
        Files.write(Folders.TEST_CLASSES, tests.classesOf(list("test-sources-to-run")));
    }

    /** Returns the entry's sources, less its own tests and whatever it puts in the package of a library. */
    private static List<JavaFileObject> ownSources(StandardJavaFileManager files, Set<String> expectedClasses)
            throws IOException {
        List<JavaFileObject> kept = new ArrayList<>();
        Iterable<? extends JavaFileObject> all = files.getJavaFileObjectsFromStrings(list("sources"));
        if (!all.iterator().hasNext()) {
            return kept;
        }
        JavacTask parser = (JavacTask) JAVAC.getTask(null, files, ignored -> {}, OPTIONS, null, all);
        for (CompilationUnitTree unit : parser.parse()) {
            String folder = unit.getPackageName() == null ? "" : unit.getPackageName().toString();
            boolean isTest = unit.getImports().stream()
                    .anyMatch(line -> line.getQualifiedIdentifier().toString().matches("(org\\.)?junit\\..*"));
            boolean isExpected = folder.isEmpty() || expectedClasses.stream().anyMatch(c -> c.startsWith(folder + "."));
            if (isTest || !isExpected && isOfLibrary(files, folder)) {
                continue;
            }
            kept.add(unit.getSourceFile());
        }
        return kept;
    }

    private static boolean isOfLibrary(StandardJavaFileManager files, String folder) throws IOException {
        Set<JavaFileObject.Kind> classes = Set.of(JavaFileObject.Kind.CLASS);
        return files.list(StandardLocation.CLASS_PATH, folder, classes, false).iterator().hasNext();
    }

    private static void prepare(StandardJavaFileManager files, List<Path> classPath, Path output) throws IOException {
        files.setLocationFromPaths(StandardLocation.CLASS_PATH, classPath);
        files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(Files.createDirectories(output)));
    }

    private static List<Path> paths(String classPath) {
        List<Path> paths = new ArrayList<>();
        for (String part : classPath.split(":")) {
            if (!part.isEmpty()) {
                paths.add(Path.of(part));
            }
        }
        return paths;
    }

    private static Set<String> list(String name) throws IOException {
        return new TreeSet<>(Files.readAllLines(Path.of(".lists", name)));
    }
}
