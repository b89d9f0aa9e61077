0 b1 somnal: given
11 b1 dolex: clashes with somnal
12 b1 dolex: given
