flow 788: 12=244 80=60 91=242 92=242
flow 0: 28=0
flow 0: 56=0
sections: 3
flow 333: 12=267 80=66
flow 0: 28=0
flow 0: 56=0
flow 2: 91=2
flow 0: 92=0
sections: 5
