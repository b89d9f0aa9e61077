1 b2 somnal: given
5 b2 dolex: given
11 b1 ferrin: given
11 b2 ferrin: clashes with somnal
17 b1 somnal: clashes with ferrin
21 b2 dolex: given
25 b1 dolex: given
29 b2 ferrin: given
31 b2 ferrin: wait 2 h
34 b2 dolex: given
38 b1 somnal: given
b1: ferrin@11 dolex@25 somnal@38
