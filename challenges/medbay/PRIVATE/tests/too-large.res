0 p a: only 10 mg left
p:
