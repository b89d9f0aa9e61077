.PHONY: compile check clean

compile:
	mkdir -p bin
	gcc -std=c99 -O1 -o bin/radio src/*.c

check:
	./tests.sh

clean:
	rm -rf bin out
