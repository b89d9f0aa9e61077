#!/bin/sh
# Usage: ./tests.sh [NAME]
# Runs tests/NAME.in, or every test, and exits 1 if any fails.

export LC_ALL=C
[ -d out ] || mkdir -p out || exit 1
[ $# -gt 0 ] || set -- tests/*.in

status=0
for name; do
    name=${name#tests/}
    name=${name%.in}
    ruby --disable-gems src/medbay.rb <"tests/$name.in" >"out/$name.out" 2>&1
    if diff -u "tests/$name.res" "out/$name.out"; then
        echo "ok   $name"
    else
        echo "FAIL $name"
        status=1
    fi
done
exit $status
