charge 17
charge 8
charge 8
charge 12
charge 20
no way
charge 19
