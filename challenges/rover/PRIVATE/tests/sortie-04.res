charge 3
charge 4
charge 20
charge 12
charge 3
charge 4
no way
