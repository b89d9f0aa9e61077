1 b1 ferrin: given
1 b2 ferrin: given
5 b1 ferrin: wait 2 h
6 b1 somnal: clashes with ferrin
12 b1 somnal: clashes with ferrin
14 b1 dolex: given
20 b2 somnal: given
26 b1 ferrin: given
30 b2 ferrin: clashes with somnal
30 b1 somnal: clashes with ferrin
32 b1 ferrin: given
35 b1 dolex: given
b2: ferrin@1 somnal@20
