2 b3 somnal: given
5 b2 ferrin: given
5 b3 ferrin: clashes with somnal
11 b2 ferrin: given
15 b2 dolex: given
18 b2 somnal: clashes with ferrin
20 b2 somnal: clashes with ferrin
23 b2 somnal: given
27 b3 ferrin: given
33 b1 ferrin: given
35 b3 somnal: clashes with ferrin
36 b1 dolex: given
40 b2 somnal: given
44 b1 dolex: given
48 b2 somnal: given
b1: ferrin@33 dolex@36 dolex@44
