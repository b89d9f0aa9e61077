0-0 (idle)
1-3 vent
4-6 pump
7-7 vent
8-8 pump
all done
