charge 36
charge 5
charge 10
charge 33
charge 36
charge 5
charge 10
