package dome.junit;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.SourcePositions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.lang.model.element.Modifier;
import javax.tools.SimpleJavaFileObject;

/** One file of tests, from which the parts that do not compile against the entry are cut. */
final class TestSource extends SimpleJavaFileObject {
    /** A part that can be cut: the body of a method, or an import. */
    private static final class Part {
        final int start;
        final int end;
        final boolean isBody;

        Part(long start, long end, boolean isBody) {
            this.start = (int) start;
            this.end = (int) end;
            this.isBody = isBody;
        }
    }

    final String path;
    // The binary names of the classes that JUnit is to look into. It finds their inner classes by itself.
    final List<String> classes = new ArrayList<>();
    // Why none of the file can be compiled, or null.
    String failure;

    private final StringBuilder text;
    private final List<Part> parts = new ArrayList<>();
    // The reason for each cut of this round. The last part comes first, so that no cut moves another.
    private final Map<Part, String> cuts = new TreeMap<>(Comparator.comparingInt(part -> -part.start));
    private final Set<String> stubs = new HashSet<>();

    TestSource(String path) throws IOException {
        super(Path.of(path).toUri(), Kind.SOURCE);
        this.path = path;
        text = new StringBuilder(Files.readString(Path.of(path)));
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text.toString();
    }

    @Override
    public String getName() {
        return path;
    }

    /** Finds the classes and the parts of the text as it now stands. */
    void outline(CompilationUnitTree unit, SourcePositions places) {
        parts.clear();
        classes.clear();
        for (Tree line : unit.getImports()) {
            parts.add(new Part(places.getStartPosition(unit, line), places.getEndPosition(unit, line), false));
        }
        String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
        outline(unit.getTypeDecls(), prefix, unit, places);
    }

    private void outline(
            List<? extends Tree> members, String prefix, CompilationUnitTree unit, SourcePositions places) {
        boolean isTop = !prefix.endsWith("$");
        for (Tree member : members) {
            if (member instanceof ClassTree) {
                ClassTree type = (ClassTree) member;
                if (isTop || type.getModifiers().getFlags().contains(Modifier.STATIC)) {
                    classes.add(prefix + type.getSimpleName());
                }
                outline(type.getMembers(), prefix + type.getSimpleName() + "$", unit, places);
            } else if (member instanceof MethodTree && ((MethodTree) member).getBody() != null) {
                Tree body = ((MethodTree) member).getBody();
                parts.add(new Part(places.getStartPosition(unit, body), places.getEndPosition(unit, body), true));
            }
        }
    }

    /** Notes an error. One that no cut can mend, as in a field or a signature, costs the whole file. */
    void blame(long position, String error) {
        String reason = "It does not compile against your code: " + error;
        for (Part part : parts) {
            boolean isWithin = part.start <= position && position < part.end;
            if (isWithin && !stubs.contains(text.substring(part.start, part.end))) {
                cuts.putIfAbsent(part, reason);
                return;
            }
        }
        if (failure == null) {
            failure = reason;
        }
    }

    /** Removes each import that was blamed, and has each such method throw its error. Lines keep their numbers. */
    void cut() {
        cuts.forEach((part, reason) -> {
            String lineEnds = text.substring(part.start, part.end).replaceAll("[^\n]", "");
            String stub = "{ throw new java.lang.LinkageError(" + literal(reason) + ");" + lineEnds + "}";
            stubs.add(stub);
            text.replace(part.start, part.end, part.isBody ? stub : lineEnds);
        });
        cuts.clear();
    }

    /** Returns a literal of any text. The entry chooses the names in an error, and must not write code with them. */
    private static String literal(String text) {
        StringBuilder literal = new StringBuilder("\"");
        text.chars().limit(1000).forEach(c -> literal.append(String.format(c < 256 ? "\\%03o" : "\\u%04x", c)));
        return literal.append('"').toString();
    }
}
