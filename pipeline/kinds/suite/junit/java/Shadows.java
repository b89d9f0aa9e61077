package dome.junit;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.TypeElement;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

/**
 * Keeps the entry from changing what a name in a test means.
 *
 * <p>Java prefers a class in the test's own package to one that is imported with a star, so an entry's `Assertions` or
 * `Math` would take the place of the real one. A name that a test uses, and the reference does not, cannot mean
 * anything of the entry's. Such a class is hidden from the compiler, and such a member is an error.
 */
final class Shadows extends ForwardingJavaFileManager<StandardJavaFileManager> {
    // Every class or enum has these, though its source need not name them.
    private static final Set<String> IMPLIED =
            Set.of("this", "super", "equals", "hashCode", "toString", "values", "valueOf");

    private final Set<String> expectedClasses;
    private final Set<String> expectedWords;
    private final Set<String> entryClasses = new HashSet<>(Folders.classesIn(Folders.ENTRY));
    private final List<TreePath> uses = new ArrayList<>();
    private final Set<String> usedNames = new HashSet<>();
    // What each file imported before anything was cut from it.
    private final Map<URI, List<String>> firstImports = new HashMap<>();

    Shadows(StandardJavaFileManager files, Set<String> expectedClasses, Set<String> expectedWords) throws IOException {
        super(files);
        this.expectedClasses = expectedClasses;
        this.expectedWords = expectedWords;
    }

    /** Notes the unqualified names in the tests. Call it after they are parsed, and before they are analysed. */
    void notice(Iterable<? extends CompilationUnitTree> tests) {
        uses.clear();
        TreePathScanner<Void, Void> scanner = new TreePathScanner<>() {
            @Override
            public Void visitIdentifier(IdentifierTree name, Void nothing) {
                uses.add(getCurrentPath());
                usedNames.add(name.getName().toString());
                return null;
            }
        };
        for (CompilationUnitTree test : tests) {
            scanner.scan(test, null);
            List<String> imports = new ArrayList<>();
            test.getImports().forEach(line -> imports.add(line.getQualifiedIdentifier().toString()));
            firstImports.putIfAbsent(test.getSourceFile().toUri(), imports);
        }
    }

    @Override
    public Iterable<JavaFileObject> list(Location place, String folder, Set<JavaFileObject.Kind> kinds, boolean isDeep)
            throws IOException {
        Iterable<JavaFileObject> all = super.list(place, folder, kinds, isDeep);
        if (place != StandardLocation.CLASS_PATH) {
            return all;
        }
        List<JavaFileObject> shown = new ArrayList<>();
        for (JavaFileObject file : all) {
            boolean isOfEntry = fileManager.asPath(file).toAbsolutePath().startsWith(Folders.ENTRY.toAbsolutePath());
            if (!isOfEntry || !isShadow(inferBinaryName(place, file))) {
                shown.add(file);
            }
        }
        return shown;
    }

    private boolean isShadow(String name) {
        return !expectedClasses.contains(name) && usedNames.contains(name.substring(name.lastIndexOf('.') + 1));
    }

    /** Returns an error for each name in the analysed tests that has come to mean something else. */
    Map<TreePath, String> errors(Trees trees) {
        Map<TreePath, String> errors = new LinkedHashMap<>();
        for (TreePath use : uses) {
            String name = use.getLeaf().toString();
            Element meaning = trees.getElement(use);
            if (!expectedWords.contains(name) && !IMPLIED.contains(name) && isOfEntry(meaning, trees)) {
                errors.put(use, "your own " + name + " hides the one that the test means. Rename it.");
            } else if (isStandIn(meaning, use.getCompilationUnit())) {
                errors.put(use, "you have no class " + name + ".");
            }
        }
        return errors;
    }

    /** Tells whether a class such as java.util.Stack has taken the place of a Stack that the entry should have. */
    private boolean isStandIn(Element meaning, CompilationUnitTree test) {
        if (!(meaning instanceof TypeElement) || ((TypeElement) meaning).getNestingKind().isNested()) {
            return false;
        }
        String name = meaning.getSimpleName().toString();
        String meant = firstImports.get(test.getSourceFile().toUri()).stream()
                .filter(imported -> imported.endsWith("." + name))
                .findFirst()
                .orElse(test.getPackageName() == null ? name : test.getPackageName() + "." + name);
        return expectedClasses.contains(meant) && !((TypeElement) meaning).getQualifiedName().contentEquals(meant);
    }

    private boolean isOfEntry(Element element, Trees trees) {
        TypeElement outermost = null;
        for (Element each = element; each != null; each = each.getEnclosingElement()) {
            if (each instanceof TypeElement) {
                outermost = (TypeElement) each;
            }
        }
        // A class of the tests has a tree, even if the entry has one of the same name.
        return outermost != null
                && entryClasses.contains(outermost.getQualifiedName().toString())
                && trees.getTree(outermost) == null;
    }
}
