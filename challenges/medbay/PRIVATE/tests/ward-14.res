4 b1 somnal: given
7 b1 dolex: given
13 b1 dolex: given
15 b1 ferrin: clashes with somnal
18 b1 somnal: given
19 b1 dolex: given
25 b1 dolex: given
31 b1 ferrin: given
31 b1 dolex: given
35 b1 ferrin: wait 2 h
35 b1 dolex: given
b1: somnal@4 dolex@7 dolex@13 somnal@18 dolex@19 dolex@25 ferrin@31 dolex@31 dolex@35
