0 p a: given
q:
