charge 10
charge 9
charge 12
