3 b2 dolex: given
5 b2 somnal: given
6 b1 ferrin: given
9 b3 ferrin: given
13 b2 ferrin: clashes with somnal
13 b2 somnal: given
19 b1 ferrin: only 200 mg left
23 b1 ferrin: given
25 b1 somnal: clashes with ferrin
31 b3 somnal: given
33 b1 dolex: given
33 b1 ferrin: only 200 mg left
39 b3 somnal: given
43 b2 dolex: given
46 b3 ferrin: clashes with somnal
50 b2 ferrin: given
52 b2 dolex: given
55 b3 ferrin: given
b1: ferrin@6 ferrin@23 dolex@33
