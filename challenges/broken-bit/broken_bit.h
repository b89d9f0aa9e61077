#ifndef BROKEN_BIT_H
#define BROKEN_BIT_H

#include <string>

// Returns 1 to 90 characters, each '0' or '1', for a number from 0 to 1,000,000,000.
std::string encode(int n);

// Is given what encode returned, with exactly one digit flipped. Returns the number.
int decode(std::string code);

#endif
