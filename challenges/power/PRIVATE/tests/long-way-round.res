first on
second on
third off
supplied 21 kW
