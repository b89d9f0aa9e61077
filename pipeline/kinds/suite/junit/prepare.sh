# Leaves our compiled tools, and an archive of the classes that they, javac and JUnit load for sample/.
build -XX:DumpLoadedClassList=/tmp/loaded-to-build
: > .orders
printf '%064d\n' 0 | (run -XX:DumpLoadedClassList=/tmp/loaded-to-run 3> /dev/null)
grep -hv Sample /tmp/loaded-to-build /tmp/loaded-to-run > /tmp/loaded
archive java -cp "$JUNIT$LIBRARIES$TOOLS"
mv $TOOLS tools.jar
rm -r .built .lists .orders .tools src tests
