.PHONY: compile check clean

compile:
	mkdir -p bin
	g++ -std=c++17 -o bin/power src/*.cpp

check:
	./tests.sh

clean:
	rm -rf bin out
