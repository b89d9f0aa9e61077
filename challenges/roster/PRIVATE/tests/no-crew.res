Fri 2087-02-14 nobody
Sat 2087-02-15 nobody
