.PHONY: check clean

check:
	./tests.sh

clean:
	rm -rf out
