# How tests are built and run, in a work folder that building.py lays out. The jars are at $JARS.
JUNIT=$(printf '%s:' "$JARS"/junit/*.jar)
LIBRARIES=$(printf '%s:' "$JARS"/libraries/*.jar)
ARCHIVE=${PREPARED:+-XX:SharedArchiveFile=$PREPARED/build.jsa}
JVM="-XX:+UseSerialGC -XX:-UsePerfData -Xlog:disable -Dfile.encoding=UTF-8"

# Leaves the classes of our own tools, the entry and the tests in .built. Its arguments are for the JVM.
build() {
    mkdir .built
    if [ -n "$PREPARED" ]; then
        cp -r "$PREPARED/tools" .built
    else
        javac -J-XX:TieredStopAtLevel=1 -proc:none -nowarn -cp "$JUNIT$LIBRARIES" -d .built/tools \
            .tools/*.java || return
    fi
    java $JVM $ARCHIVE -XX:TieredStopAtLevel=1 "$@" -cp "$JUNIT$LIBRARIES.built/tools" \
        dome.junit.Builder "$LIBRARIES" "$JUNIT.built/tools"
}

# Of two classes or resources with one name, Java takes the first. So the entry's come last.
run() {
    exec java $JVM $ARCHIVE -ea "$@" -cp "$JUNIT$LIBRARIES.built/tools:.built/tests:tests:.built/entry:src" \
        dome.junit.Driver
}
