.PHONY: compile check clean

compile:
	mkdir -p bin
	javac -J-XX:TieredStopAtLevel=1 -d bin src/*.java

check:
	./tests.sh

clean:
	rm -rf bin out
