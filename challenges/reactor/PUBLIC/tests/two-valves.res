0-1 log
2-2 rods
3-8 log
9-10 rods
11-13 trim
14-14 log
all done
