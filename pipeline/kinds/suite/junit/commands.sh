# How tests are built and run, in a work folder that building.py lays out. The jars are at $JARS.
JUNIT=$(printf '%s:' "$JARS"/junit/*.jar)
LIBRARIES=$(printf '%s:' "$JARS"/libraries/*.jar)
TOOLS=.built/tools.jar
ARCHIVE=${PREPARED:+-XX:SharedArchiveFile=$PREPARED/build.jsa}
JVM="-XX:+UseSerialGC -XX:-UsePerfData -Xlog:disable -Dfile.encoding=UTF-8"

# Leaves the classes of our own tools, the entry and the tests in .built. Its arguments are for the JVM.
build() {
    mkdir .built
    if [ -n "$PREPARED" ]; then
        cp "$PREPARED/tools.jar" $TOOLS
    else
        javac -J-XX:TieredStopAtLevel=1 -XDstringConcat=inline -proc:none -nowarn -cp "$JUNIT$LIBRARIES" \
            -d /tmp/tools .tools/*.java && jar --create --no-compress --file $TOOLS -C /tmp/tools . || return
    fi
    # The archive holds only for a jar with the same time, and a sandbox gives this one to all the files of a run.
    touch -d @1000000000 $TOOLS
    java $JVM $ARCHIVE -XX:TieredStopAtLevel=1 "$@" -cp "$JUNIT$LIBRARIES$TOOLS" \
        dome.junit.Builder "$LIBRARIES" "$JUNIT$TOOLS"
}

# Of two classes or resources with one name, Java takes the first. So the entry's come last.
run() {
    exec java $JVM $ARCHIVE -ea "$@" -cp "$JUNIT$LIBRARIES$TOOLS:.built/tests:tests:.built/entry:src" \
        dome.junit.Driver
}
