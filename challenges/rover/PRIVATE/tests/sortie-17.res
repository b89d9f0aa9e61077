charge 4
charge 17
charge 10
charge 15
charge 4
charge 21
charge 22
