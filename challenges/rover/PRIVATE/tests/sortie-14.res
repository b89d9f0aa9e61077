charge 21
charge 5
charge 24
charge 21
charge 21
charge 5
charge 24
