0 p a: given
1 p b: given
2 p c: clashes with b
