4 b1 dolex: given
4 b1 dolex: wait 6 h
5 b1 somnal: given
8 b1 dolex: wait 2 h
12 b1 somnal: only 200 mg left
13 b1 ferrin: clashes with dolex
15 b1 dolex: given
16 b2 dolex: given
18 b1 ferrin: clashes with dolex
20 b2 somnal: given
23 b1 dolex: given
26 b2 ferrin: clashes with dolex
29 b2 ferrin: given
b1: dolex@4 somnal@5 dolex@15 dolex@23
