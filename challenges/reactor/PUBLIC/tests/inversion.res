0-1 log
2-2 rods
3-5 log
6-7 rods
8-11 trim
12-12 log
all done
