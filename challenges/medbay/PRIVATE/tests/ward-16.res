0 b1 ferrin: given
0 b1 somnal: given
4 b1 ferrin: only 100 mg left
4 b1 somnal: given
10 b1 dolex: clashes with ferrin
11 b1 somnal: only 0 mg left
11 b1 somnal: only 0 mg left
11 b1 ferrin: given
13 b1 dolex: clashes with ferrin
14 b1 ferrin: wait 1 h
15 b1 somnal: only 0 mg left
19 b1 ferrin: only 0 mg left
25 b1 somnal: given
29 b1 somnal: given
30 b1 dolex: given
30 b1 somnal: wait 3 h
34 b1 dolex: given
34 b1 somnal: given
b1: ferrin@0 somnal@0 somnal@4 ferrin@11 somnal@25 somnal@29 dolex@30 dolex@34 somnal@34
