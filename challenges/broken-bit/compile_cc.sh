#!/bin/sh
g++ -std=c++17 -O2 -o code grader.cpp code.cc
