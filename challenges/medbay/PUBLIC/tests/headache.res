0 b1 dolex: given
3 b1 dolex: wait 1 h
4 b1 dolex: only 400 mg left
4 b1 dolex: given
b1: dolex@0 dolex@4
