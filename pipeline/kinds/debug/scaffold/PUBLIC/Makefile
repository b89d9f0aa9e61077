check:
	./tests.sh

clean:
	rm -rf out

# Add a `compile` goal if the program needs building.
