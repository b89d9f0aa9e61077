2 b3 ferrin: given
2 b2 dolex: given
4 b3 dolex: given
10 b3 ferrin: given
12 b3 dolex: given
16 b2 ferrin: given
17 b2 somnal: given
17 b2 dolex: clashes with somnal
21 b2 ferrin: given
21 b3 dolex: only 200 mg left
25 b1 ferrin: given
25 b1 dolex: given
31 b1 ferrin: given
b2: dolex@2 ferrin@16 somnal@17 ferrin@21
