0-1 (idle)
2-9 log
10-11 (idle)
12-12 log
all done
