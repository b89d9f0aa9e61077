0 p a: given
12 p a: given
24 p a: only 5 mg left
24 p a: given
36 p a: given
