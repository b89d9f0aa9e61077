#!/bin/sh
# ./tests.sh NAME runs one test and writes out/NAME.out. With no NAME it runs them all.
mkdir -p out
result=0
for input in tests/${1:-*}.in; do
    name=${input#tests/}
    name=${name%.in}
    python3 src/readings.py < "$input" > "out/$name.out" 2>&1
    diff -u "tests/$name.res" "out/$name.out" && echo "ok $name" || result=1
done
exit $result
