1 b2 ferrin: given
1 b2 ferrin: wait 6 h
5 b1 dolex: given
7 b2 somnal: given
13 b1 somnal: given
13 b3 dolex: given
14 b1 somnal: wait 1 h
15 b3 dolex: given
16 b2 somnal: given
20 b1 somnal: given
21 b3 ferrin: clashes with dolex
27 b3 ferrin: given
33 b2 somnal: given
39 b2 dolex: given
39 b2 ferrin: clashes with dolex
45 b2 dolex: given
47 b3 ferrin: given
47 b3 dolex: clashes with ferrin
b2: ferrin@1 somnal@7 somnal@16 somnal@33 dolex@39 dolex@45
