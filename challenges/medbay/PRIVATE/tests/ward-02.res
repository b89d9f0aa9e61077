3 b2 ferrin: given
7 b1 somnal: given
9 b2 ferrin: given
12 b2 somnal: given
18 b2 somnal: given
22 b2 dolex: clashes with somnal
22 b1 dolex: given
28 b2 somnal: given
34 b2 dolex: clashes with somnal
38 b1 dolex: given
42 b2 dolex: given
43 b1 somnal: clashes with dolex
49 b1 somnal: clashes with dolex
51 b2 dolex: given
55 b2 ferrin: given
59 b2 dolex: given
63 b2 dolex: wait 2 h
b2: ferrin@3 ferrin@9 somnal@12 somnal@18 somnal@28 dolex@42 dolex@51 ferrin@55 dolex@59
