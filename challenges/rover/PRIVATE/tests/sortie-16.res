charge 21
charge 17
charge 27
charge 24
charge 21
charge 17
charge 27
