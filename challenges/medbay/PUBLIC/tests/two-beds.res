1 b1 dolex: given
2 b2 dolex: given
b2: dolex@2
