charge 2
charge 14
no way
