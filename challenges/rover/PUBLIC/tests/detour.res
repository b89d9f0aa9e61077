charge 10
charge 7
