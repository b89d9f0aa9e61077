pumped 0
drew 0
ice spills 175591
ice spills 77217
main2 26791/100000 at 500 mg/l
ice 100000/100000 at 26234 mg/l
greywater 155712/500000 at 35000 mg/l
still 0/200000 at 0 mg/l
