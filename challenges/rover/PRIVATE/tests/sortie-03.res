charge 12
charge 22
charge 17
charge 10
charge 12
charge 24
charge 17
