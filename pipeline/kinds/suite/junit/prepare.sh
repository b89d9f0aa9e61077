# Leaves our compiled tools, and an archive of the classes that javac and JUnit load for the sample.
mkdir /tmp/sample
mv .lists .tools src tests /tmp/sample
(
    cd /tmp/sample
    build -XX:DumpLoadedClassList=/tmp/loaded-to-build
    : > .orders
    printf '%064d\n' 0 | (run -XX:DumpLoadedClassList=/tmp/loaded-to-run 3> /dev/null)
)
cp -r /tmp/sample/.built/tools .
grep -hv -e dome/junit -e Sample /tmp/loaded-to-build /tmp/loaded-to-run > /tmp/loaded
archive java -cp "$JUNIT${LIBRARIES%:}"
