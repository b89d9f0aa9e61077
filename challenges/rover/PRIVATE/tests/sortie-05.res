charge 18
charge 21
charge 20
charge 24
charge 18
charge 21
charge 20
