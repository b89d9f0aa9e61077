no way
no way
