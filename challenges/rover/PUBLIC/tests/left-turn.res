charge 5
charge 5
