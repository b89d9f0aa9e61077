charge 22
charge 15
charge 19
charge 5
charge 44
charge 15
charge 30
