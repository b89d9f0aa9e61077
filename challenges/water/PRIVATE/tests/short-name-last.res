pumped 4
t10 0/50 at 0 mg/l
t1 4/50 at 7 mg/l
t 5/50 at 7 mg/l
