pumped 0
pumped 0
pumped 12870
drew 0
ice spills 174505
ice 500000/500000 at 19893 mg/l
greywater 0/300000 at 0 mg/l
still 193661/400000 at 120 mg/l
main2 0/400000 at 0 mg/l
