2 b1 dolex: given
5 b1 dolex: wait 3 h
7 b1 ferrin: given
8 b1 somnal: clashes with ferrin
9 b1 dolex: given
9 b1 dolex: wait 6 h
15 b1 somnal: clashes with ferrin
15 b1 dolex: given
21 b1 ferrin: given
24 b1 dolex: only 100 mg left
27 b1 ferrin: given
30 b1 somnal: clashes with ferrin
31 b1 dolex: only 200 mg left
b1: dolex@2 ferrin@7 dolex@9 dolex@15 ferrin@21 ferrin@27
