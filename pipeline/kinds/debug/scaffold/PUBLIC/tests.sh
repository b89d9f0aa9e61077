#!/bin/sh
# ./tests.sh NAME runs one test and writes out/NAME.out. With no NAME it runs them all.
mkdir -p out
result=0
[ $# -gt 0 ] || set -- tests/*.in
for name; do
    name=${name#tests/}
    name=${name%.in}
    python3 src/readings.py < "tests/$name.in" > "out/$name.out" 2>&1
    diff -u "tests/$name.res" "out/$name.out" && echo "ok $name" || result=1
done
exit $result
