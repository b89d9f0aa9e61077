2 b1 dolex: given
3 b2 somnal: given
5 b2 ferrin: given
6 b1 ferrin: given
10 b1 dolex: given
13 b2 dolex: clashes with somnal
19 b1 ferrin: given
23 b1 ferrin: only 100 mg left
27 b2 somnal: given
31 b1 ferrin: given
33 b1 dolex: only 100 mg left
b2: somnal@3 ferrin@5 somnal@27
