pumped 0
drew 0
grey spills 85317
drew 13093
drew 0
greywater is too salty
main2 384401/500000 at 258 mg/l
greywater 104310/200000 at 900 mg/l
grey 200000/200000 at 0 mg/l
main 0/200000 at 0 mg/l
