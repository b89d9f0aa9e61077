4 b3 dolex: given
10 b3 ferrin: given
16 b3 dolex: only 200 mg left
18 b1 somnal: given
18 b1 dolex: clashes with somnal
18 b3 ferrin: given
18 b1 dolex: clashes with somnal
18 b3 dolex: only 200 mg left
19 b1 dolex: clashes with somnal
19 b1 somnal: wait 1 h
25 b2 ferrin: given
27 b2 ferrin: given
27 b1 ferrin: given
28 b2 ferrin: wait 1 h
28 b2 somnal: given
30 b1 somnal: given
b1: somnal@18 ferrin@27 somnal@30
