charge 28
charge 38
charge 23
charge 10
charge 28
charge 38
charge 23
