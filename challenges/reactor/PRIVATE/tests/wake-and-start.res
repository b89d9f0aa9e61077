0-0 z
1-2 (idle)
3-4 z
5-6 a
all done
