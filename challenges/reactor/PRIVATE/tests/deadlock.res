0-0 pump
1-2 vent
3-3 pump
4-4 (idle)
5-5 vent
6-6 pump
7-8 (idle)
9-9 rods
stuck: pump vent rods
