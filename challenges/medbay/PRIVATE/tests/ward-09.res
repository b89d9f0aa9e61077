6 b1 ferrin: given
12 b1 dolex: clashes with ferrin
13 b2 dolex: given
15 b2 ferrin: clashes with dolex
18 b1 ferrin: given
19 b1 dolex: clashes with ferrin
23 b1 dolex: clashes with ferrin
25 b2 ferrin: given
29 b2 somnal: given
30 b2 ferrin: given
32 b2 ferrin: wait 2 h
32 b1 somnal: given
34 b2 dolex: clashes with ferrin
36 b2 somnal: given
37 b1 ferrin: given
b2: dolex@13 ferrin@25 somnal@29 ferrin@30 somnal@36
