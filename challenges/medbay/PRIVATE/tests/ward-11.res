1 b1 dolex: given
5 b1 somnal: given
9 b1 ferrin: clashes with dolex
12 b1 ferrin: clashes with dolex
16 b2 ferrin: given
17 b1 somnal: only 100 mg left
17 b2 dolex: clashes with ferrin
23 b2 ferrin: given
25 b1 somnal: given
31 b2 somnal: given
32 b1 ferrin: given
34 b2 somnal: wait 1 h
36 b2 dolex: given
36 b1 dolex: clashes with ferrin
b2: ferrin@16 ferrin@23 somnal@31 dolex@36
