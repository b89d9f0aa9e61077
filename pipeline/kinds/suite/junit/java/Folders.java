package dome.junit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Where the builder leaves its products, and the driver finds them. */
final class Folders {
    static final Path ENTRY = Path.of(".built/entry");
    static final Path TESTS = Path.of(".built/tests");
    // A line for each test class to run: its name and, if it did not compile, a space and the reason.
    static final Path TEST_CLASSES = Path.of(".built/test-classes");

    /** Returns the binary name of each class in a folder. */
    static List<String> classesIn(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return classNames(paths.map(path -> folder.relativize(path).toString()));
        }
    }

    static List<String> classesOfTools() throws IOException {
        try (ZipFile jar = new ZipFile(".built/tools.jar")) {
            return classNames(jar.stream().map(ZipEntry::getName));
        }
    }

    private static List<String> classNames(Stream<String> paths) {
        return paths.filter(path -> path.endsWith(".class"))
                .map(path -> path.substring(0, path.length() - ".class".length()).replace('/', '.'))
                .sorted()
                .collect(Collectors.toList());
    }
}
