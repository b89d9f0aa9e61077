0-1 probe
2-4 vent
5-7 probe
8-10 vent
11-11 probe
12-12 vent
all done
