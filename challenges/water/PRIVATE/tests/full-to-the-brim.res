a spills 1
drew 10
drew 0
a 0/10 at 0 mg/l
