2 b1 somnal: given
4 b1 dolex: given
10 b1 somnal: given
14 b1 ferrin: clashes with dolex
15 b1 ferrin: clashes with dolex
21 b1 ferrin: given
22 b1 somnal: only 0 mg left
24 b1 dolex: clashes with ferrin
25 b1 ferrin: given
31 b1 dolex: clashes with ferrin
31 b1 dolex: clashes with ferrin
37 b1 somnal: given
38 b1 somnal: wait 3 h
44 b1 dolex: given
b1: somnal@2 dolex@4 somnal@10 ferrin@21 ferrin@25 somnal@37 dolex@44
