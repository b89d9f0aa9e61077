charge 34
charge 12
charge 38
charge 39
charge 42
no way
charge 38
