charge 9
charge 16
charge 33
charge 16
charge 9
charge 16
charge 33
