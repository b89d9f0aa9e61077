pumped 0
a 0/5 at 0 mg/l
b 0/5 at 0 mg/l
