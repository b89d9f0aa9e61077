kiln 200.0 hot
kiln 135.0 hot
kiln 113.3 hot
kiln 70.0 ok
run 30 min
